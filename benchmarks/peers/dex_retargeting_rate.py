"""Runs dex-retargeting's vector mode, unfiltered, in an interpreter that has it. Prints JSON.

Arguments: the name of one of its teleoperation files, the URDF, and a .npy of (T, 21, 3) keypoints.
"""

import json
import sys
import time
from pathlib import Path

import dex_retargeting
import numpy as np
import torch
from dex_retargeting.retargeting_config import RetargetingConfig


def main(name: str, urdf: str, keypoints: str) -> None:
    torch.set_num_threads(1)
    path = Path(dex_retargeting.__file__).parent / f"configs/teleop/{name}_hand_right.yml"
    config = RetargetingConfig.load_from_file(path, {"urdf_path": urdf, "low_pass_alpha": 1.0})
    solver, points = config.build(), np.load(keypoints)
    origins, tips = config.target_link_human_indices
    vectors = points[:, tips] - points[:, origins]
    solver.retarget(vectors[0])  # PyTorch's first call is slow
    start = time.process_time()
    values = [solver.retarget(frame).tolist() for frame in vectors]
    rate = len(values) / (time.process_time() - start)
    print(json.dumps({"rate": rate, "joints": solver.joint_names, "values": values}))


if __name__ == "__main__":
    main(*sys.argv[1:])

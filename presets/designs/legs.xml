<!-- Two legs bolted to a stage and joined by a pelvis: six freedoms and eight motors. -->
<mujoco model="legs">
  <default>
    <geom type="capsule" density="600" rgba="0.85 0.86 0.88 1" contype="0" conaffinity="0"/>
    <default class="trim"><geom rgba="0 0.45 0.7 1"/></default>
    <default class="dark"><geom rgba="0.16 0.18 0.21 1"/></default>
  </default>
  <worldbody>
    <body name="stage">
      <geom class="dark" type="cylinder" pos="0 0 -0.01" size="0.2 0.01"/>
      <body name="left_foot" pos="0 0.07 0.04">
        <geom class="trim" type="box" pos="0.02 0 -0.028" size="0.06 0.03 0.012"/>
        <body name="left_ankle">
          <joint name="left_ankle_roll" axis="1 0 0" range="-20 20"/>
          <geom class="dark" type="sphere" size="0.022"/>
          <body name="left_shin">
            <joint name="left_ankle_pitch" axis="0 1 0" range="-30 30"/>
            <geom fromto="0 0 0 0.06 0 0.14" size="0.016"/>
            <body name="left_thigh" pos="0.06 0 0.14">
              <joint name="left_knee" axis="0 1 0" range="-60 35"/>
              <geom class="dark" type="sphere" size="0.022"/>
              <geom fromto="0 0 0 -0.06 -0.01 0.14" size="0.018"/>
              <body name="left_hip" pos="-0.06 -0.01 0.14">
                <joint name="left_hip_pitch" axis="0 1 0"/>
                <joint name="left_hip_roll" axis="1 0 0"/>
                <geom class="dark" type="sphere" size="0.022"/>
                <body name="left_hip_mount">
                  <joint name="left_hip_yaw" axis="0 0 1" range="-25 25"/>
                  <geom class="dark" type="cylinder" pos="0 0 0.012" size="0.018 0.012"/>
                  <body name="pelvis" pos="0 -0.06 0.03">
                    <geom class="trim" type="box" size="0.045 0.09 0.015"/>
                  </body>
                </body>
              </body>
            </body>
          </body>
        </body>
      </body>
      <body name="right_foot" pos="0 -0.07 0.04">
        <geom class="trim" type="box" pos="0.02 0 -0.028" size="0.06 0.03 0.012"/>
        <body name="right_ankle">
          <joint name="right_ankle_roll" axis="1 0 0" range="-20 20"/>
          <geom class="dark" type="sphere" size="0.022"/>
          <body name="right_shin">
            <joint name="right_ankle_pitch" axis="0 1 0" range="-30 30"/>
            <geom fromto="0 0 0 0.06 0 0.14" size="0.016"/>
            <body name="right_thigh" pos="0.06 0 0.14">
              <joint name="right_knee" axis="0 1 0" range="-60 35"/>
              <geom class="dark" type="sphere" size="0.022"/>
              <geom fromto="0 0 0 -0.06 0.01 0.14" size="0.018"/>
              <body name="right_hip" pos="-0.06 0.01 0.14">
                <joint name="right_hip_pitch" axis="0 1 0"/>
                <joint name="right_hip_roll" axis="1 0 0"/>
                <geom class="dark" type="sphere" size="0.022"/>
                <body name="right_hip_mount">
                  <joint name="right_hip_yaw" axis="0 0 1" range="-25 25"/>
                  <geom class="dark" type="cylinder" pos="0 0 0.012" size="0.018 0.012"/>
                </body>
              </body>
            </body>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
  <equality>
    <weld name="right_hip_to_pelvis" body1="right_hip_mount" body2="pelvis"/>
  </equality>
  <actuator>
    <motor joint="left_ankle_roll"/>
    <motor joint="left_ankle_pitch"/>
    <motor joint="left_knee"/>
    <motor joint="left_hip_yaw"/>
    <motor joint="right_ankle_roll"/>
    <motor joint="right_ankle_pitch"/>
    <motor joint="right_knee"/>
    <motor joint="right_hip_yaw"/>
  </actuator>
</mujoco>

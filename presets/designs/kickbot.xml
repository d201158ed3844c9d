<!-- A 43 cm humanoid held at the pelvis, with four servos a leg and two an arm. -->
<mujoco model="kickbot">
  <default>
    <geom type="capsule" density="600" rgba="0.85 0.86 0.88 1" contype="0" conaffinity="0"/>
    <default class="trim"><geom rgba="0.9 0.45 0.1 1"/></default>
    <default class="dark"><geom rgba="0.16 0.18 0.21 1"/></default>
  </default>
  <worldbody>
    <body name="pelvis" pos="0 0 0.24">
      <geom class="dark" type="box" size="0.025 0.045 0.015"/>
      <geom class="trim" type="box" pos="0 0 0.072" size="0.03 0.055 0.055"/>
      <geom type="sphere" pos="0 0 0.16" size="0.035"/>
      <geom class="dark" fromto="0.028 -0.014 0.165 0.028 0.014 0.165" size="0.009"/>
      <body name="left_hip" pos="0 0.04 -0.02">
        <joint name="left_hip_roll" axis="1 0 0" range="-25 45"/>
        <geom class="dark" type="sphere" size="0.02"/>
        <body name="left_thigh">
          <joint name="left_hip_pitch" axis="0 1 0" range="-110 50"/>
          <geom fromto="0 0 0 0 0 -0.1" size="0.016"/>
          <body name="left_shin" pos="0 0 -0.1">
            <joint name="left_knee" axis="0 1 0" range="0 130"/>
            <geom class="dark" type="sphere" size="0.018"/>
            <geom fromto="0 0 0 0 0 -0.1" size="0.014"/>
            <body name="left_foot" pos="0 0 -0.1">
              <joint name="left_ankle" axis="0 1 0" range="-60 60"/>
              <geom class="dark" type="sphere" size="0.016"/>
              <geom class="trim" type="box" pos="0.015 0 -0.021" size="0.045 0.022 0.009"/>
            </body>
          </body>
        </body>
      </body>
      <body name="right_hip" pos="0 -0.04 -0.02">
        <joint name="right_hip_roll" axis="1 0 0" range="-45 25"/>
        <geom class="dark" type="sphere" size="0.02"/>
        <body name="right_thigh">
          <joint name="right_hip_pitch" axis="0 1 0" range="-110 50"/>
          <geom fromto="0 0 0 0 0 -0.1" size="0.016"/>
          <body name="right_shin" pos="0 0 -0.1">
            <joint name="right_knee" axis="0 1 0" range="0 130"/>
            <geom class="dark" type="sphere" size="0.018"/>
            <geom fromto="0 0 0 0 0 -0.1" size="0.014"/>
            <body name="right_foot" pos="0 0 -0.1">
              <joint name="right_ankle" axis="0 1 0" range="-60 60"/>
              <geom class="dark" type="sphere" size="0.016"/>
              <geom class="trim" type="box" pos="0.015 0 -0.021" size="0.045 0.022 0.009"/>
            </body>
          </body>
        </body>
      </body>
      <body name="left_upper_arm" pos="0 0.075 0.11">
        <joint name="left_shoulder" axis="0 1 0" range="-150 80"/>
        <geom class="dark" type="sphere" size="0.017"/>
        <geom fromto="0 0 0 0 0 -0.07" size="0.012"/>
        <body name="left_forearm" pos="0 0 -0.07">
          <joint name="left_elbow" axis="0 1 0" range="-130 0"/>
          <geom class="dark" type="sphere" size="0.014"/>
          <geom fromto="0 0 0 0 0 -0.07" size="0.011"/>
          <body name="left_hand" pos="0 0 -0.07">
            <geom class="trim" type="sphere" size="0.016"/>
          </body>
        </body>
      </body>
      <body name="right_upper_arm" pos="0 -0.075 0.11">
        <joint name="right_shoulder" axis="0 1 0" range="-150 80"/>
        <geom class="dark" type="sphere" size="0.017"/>
        <geom fromto="0 0 0 0 0 -0.07" size="0.012"/>
        <body name="right_forearm" pos="0 0 -0.07">
          <joint name="right_elbow" axis="0 1 0" range="-130 0"/>
          <geom class="dark" type="sphere" size="0.014"/>
          <geom fromto="0 0 0 0 0 -0.07" size="0.011"/>
          <body name="right_hand" pos="0 0 -0.07">
            <geom class="trim" type="sphere" size="0.016"/>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
  <actuator>
    <motor joint="left_hip_roll"/>
    <motor joint="left_hip_pitch"/>
    <motor joint="left_knee"/>
    <motor joint="left_ankle"/>
    <motor joint="left_shoulder"/>
    <motor joint="left_elbow"/>
    <motor joint="right_hip_roll"/>
    <motor joint="right_hip_pitch"/>
    <motor joint="right_knee"/>
    <motor joint="right_ankle"/>
    <motor joint="right_shoulder"/>
    <motor joint="right_elbow"/>
  </actuator>
</mujoco>

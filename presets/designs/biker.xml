<!-- A rider whose stiff arms tie the trunk to the handlebar. Motors steer and lean; the trunk twists and tucks as the arms make it. -->
<mujoco model="biker">
  <default>
    <geom type="capsule" density="600" rgba="0.85 0.86 0.88 1" contype="0" conaffinity="0"/>
    <default class="trim"><geom rgba="0.75 0.15 0.15 1"/></default>
    <default class="dark"><geom rgba="0.16 0.18 0.21 1"/></default>
  </default>
  <worldbody>
    <body name="bike">
      <geom class="dark" type="cylinder" pos="-0.07 0 0.075" euler="90 0 0" size="0.075 0.018"/>
      <geom fromto="-0.07 0 0.075 0.19 0 0.2" size="0.012"/>
      <geom type="ellipsoid" pos="0.1 0 0.175" size="0.07 0.035 0.03"/>
      <geom class="dark" type="box" pos="-0.02 0 0.168" size="0.06 0.03 0.01"/>
      <geom class="dark" fromto="0 0.03 0.19 0.09 0.06 0.15" size="0.017"/>
      <geom class="dark" fromto="0.09 0.06 0.15 0.05 0.05 0.06" size="0.014"/>
      <geom class="dark" fromto="0 -0.03 0.19 0.09 -0.06 0.15" size="0.017"/>
      <geom class="dark" fromto="0.09 -0.06 0.15 0.05 -0.05 0.06" size="0.014"/>
      <body name="handlebar" pos="0.18 0 0.25">
        <joint name="steer" axis="-0.35 0 1" range="-35 35"/>
        <geom fromto="0 0 0 0.061 0 -0.175" size="0.008"/>
        <geom class="dark" type="cylinder" pos="0.061 0 -0.175" euler="90 0 0" size="0.075 0.014"/>
        <geom fromto="0 0 0 0 0.07 0.02" size="0.006"/>
        <site name="left_grip" pos="0 0.07 0.02"/>
        <geom fromto="0 0 0 0 -0.07 0.02" size="0.006"/>
        <site name="right_grip" pos="0 -0.07 0.02"/>
      </body>
      <body name="hips" pos="0 0 0.2">
        <joint name="lean" axis="1 0 0" range="-30 30"/>
        <geom class="dark" type="sphere" size="0.03"/>
        <body name="trunk">
          <joint name="tuck" axis="0 1 0"/>
          <joint name="twist" axis="0.3 0 1"/>
          <geom class="trim" fromto="0.008 0 0.03 0.033 0 0.11" size="0.036"/>
          <geom class="trim" fromto="0.04 -0.045 0.13 0.04 0.045 0.13" size="0.018"/>
          <geom type="sphere" pos="0.055 0 0.18" size="0.032"/>
          <geom class="dark" fromto="0.078 -0.012 0.183 0.078 0.012 0.183" size="0.011"/>
          <body name="left_arm" pos="0.04 0.06 0.13">
            <joint name="left_shoulder_yaw" axis="0 0 1"/>
            <joint name="left_shoulder_pitch" axis="0 1 0"/>
            <geom class="dark" type="sphere" size="0.018"/>
            <geom class="trim" fromto="0 0 0 0.14 0.01 -0.06" size="0.012"/>
            <site name="left_hand" pos="0.14 0.01 -0.06"/>
          </body>
          <body name="right_arm" pos="0.04 -0.06 0.13">
            <joint name="right_shoulder_yaw" axis="0 0 1"/>
            <joint name="right_shoulder_pitch" axis="0 1 0"/>
            <geom class="dark" type="sphere" size="0.018"/>
            <geom class="trim" fromto="0 0 0 0.14 -0.01 -0.06" size="0.012"/>
            <site name="right_hand" pos="0.14 -0.01 -0.06"/>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
  <equality>
    <connect name="left_wrist" site1="left_hand" site2="left_grip"/>
    <connect name="right_wrist" site1="right_hand" site2="right_grip"/>
  </equality>
  <actuator>
    <motor joint="steer"/>
    <motor joint="lean"/>
  </actuator>
</mujoco>

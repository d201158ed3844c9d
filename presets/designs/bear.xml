<!-- A seated bear. One motor lifts its arm, and one swings the forearm and, by a belt, the paw. -->
<mujoco model="bear">
  <default>
    <geom type="capsule" density="600" rgba="0.85 0.86 0.88 1" contype="0" conaffinity="0"/>
    <default class="trim"><geom rgba="0.55 0.36 0.2 1"/></default>
    <default class="dark"><geom rgba="0.16 0.18 0.21 1"/></default>
  </default>
  <worldbody>
    <body name="body">
      <geom class="trim" type="ellipsoid" pos="0 0 0.13" size="0.09 0.1 0.13"/>
      <geom class="trim" type="sphere" pos="0.01 0 0.31" size="0.07"/>
      <geom type="ellipsoid" pos="0.07 0 0.295" size="0.03 0.03 0.024"/>
      <geom class="dark" type="sphere" pos="0.098 0 0.303" size="0.009"/>
      <geom class="dark" type="sphere" pos="0.068 0.027 0.333" size="0.007"/>
      <geom class="trim" type="ellipsoid" pos="0 0.052 0.372" size="0.012 0.024 0.024"/>
      <geom class="trim" fromto="0.03 0.055 0.035 0.15 0.09 0.035" size="0.035"/>
      <geom class="dark" type="sphere" pos="0.068 -0.027 0.333" size="0.007"/>
      <geom class="trim" type="ellipsoid" pos="0 -0.052 0.372" size="0.012 0.024 0.024"/>
      <geom class="trim" fromto="0.03 -0.055 0.035 0.15 -0.09 0.035" size="0.035"/>
      <geom class="trim" fromto="0 0.09 0.21 0.06 0.115 0.11" size="0.026"/>
      <body name="upper_arm" pos="0 -0.1 0.21">
        <joint name="lift" axis="0 1 0" range="-130 20"/>
        <geom class="trim" fromto="0 0 0 0 -0.02 -0.08" size="0.026"/>
        <body name="forearm" pos="0 -0.02 -0.08">
          <joint name="wave" axis="0 0 1" range="-60 60"/>
          <geom class="trim" fromto="0 0 0 0.07 0 0" size="0.023"/>
          <body name="paw" pos="0.07 0 0">
            <joint name="wrist" axis="0 0 1"/>
            <geom class="trim" type="ellipsoid" pos="0.025 0 0" size="0.034 0.028 0.02"/>
            <geom type="ellipsoid" pos="0.028 0 -0.013" size="0.018 0.016 0.01"/>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
  <equality>
    <joint joint1="wrist" joint2="wave" polycoef="0 0.5 0 0 0"/>
  </equality>
  <actuator>
    <motor joint="lift"/>
    <motor joint="wave"/>
  </actuator>
</mujoco>

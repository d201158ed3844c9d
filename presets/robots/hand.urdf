<?xml version="1.0"?>
<!--
  A right hand of an adult's size: three motors a digit, and a last joint that follows the one before.
  Z runs along the fingers, Y toward the thumb and X out of the palm. With every joint at zero it is
  flat and open. A positive flex, middle or end closes a digit, and a positive spread turns it
  toward the little finger's side.
-->
<robot name="hand">
  <material name="shell"><color rgba="0.9 0.91 0.93 1"/></material>
  <material name="dark"><color rgba="0.17 0.19 0.23 1"/></material>
  <material name="right"><color rgba="0.95 0.5 0.15 1"/></material>

  <link name="palm">
    <inertial>
      <origin xyz="0 -0.005 0.035"/><mass value="0.26"/>
      <inertia ixx="0.000245" ixy="0" ixz="0" iyy="0.000149" iyz="0" izz="0.000117"/>
    </inertial>
    <visual>
      <origin xyz="0 -0.0055 0.043"/>
      <geometry><box size="0.02 0.062 0.058"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0.026 0.043"/>
      <geometry><cylinder radius="0.01" length="0.058"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 -0.037 0.043"/>
      <geometry><cylinder radius="0.01" length="0.058"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 -0.037 0.014"/>
      <geometry><sphere radius="0.01"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0.026 0.014"/>
      <geometry><sphere radius="0.01"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 -0.0055 0.014" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.01" length="0.063"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0.0105 -0.012 0.045"/>
      <geometry><box size="0.003 0.04 0.038"/></geometry><material name="dark"/>
    </visual>
    <visual>
      <origin xyz="-0.0105 -0.0055 0.045" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.011" length="0.002"/></geometry><material name="right"/>
    </visual>
    <visual>
      <origin xyz="0 -0.005 0"/>
      <geometry><cylinder radius="0.017" length="0.016"/></geometry><material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0 -0.005 -0.01"/>
      <geometry><cylinder radius="0.024" length="0.005"/></geometry><material name="right"/>
    </visual>
    <visual>
      <origin xyz="0 -0.005 -0.0205"/>
      <geometry><cylinder radius="0.026" length="0.016"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0.026 0.079"/>
      <geometry><cylinder radius="0.006" length="0.018"/></geometry><material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0 0.005 0.081"/>
      <geometry><cylinder radius="0.006" length="0.022"/></geometry><material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0 -0.016 0.079"/>
      <geometry><cylinder radius="0.006" length="0.018"/></geometry><material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0 -0.037 0.075"/>
      <geometry><cylinder radius="0.006" length="0.01"/></geometry><material name="dark"/>
    </visual>
    <collision>
      <origin xyz="0 -0.0055 0.043"/>
      <geometry><box size="0.02 0.062 0.058"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 -0.005 -0.0205"/>
      <geometry><cylinder radius="0.026" length="0.016"/></geometry>
    </collision>
  </link>

  <joint name="thumb_oppose" type="revolute">
    <parent link="palm"/><child link="thumb_base"/>
    <origin xyz="0.013 0.027 0.026"/><axis xyz="0 0 -1"/>
    <limit lower="0" upper="2.7" velocity="10" effort="2"/>
  </joint>
  <link name="thumb_base">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.02"/>
      <inertia ixx="1.33e-06" ixy="0" ixz="0" iyy="1.33e-06" iyz="0" izz="1.33e-06"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.013"/></geometry><material name="dark"/>
    </visual>
  </link>

  <joint name="thumb_flex" type="revolute">
    <parent link="thumb_base"/><child link="thumb_proximal"/>
    <origin xyz="0 0 0" rpy="-0.428352 -0.818456 -1.01188"/><axis xyz="0 1 0"/>
    <limit lower="-0.5" upper="1" velocity="10" effort="2"/>
  </joint>
  <link name="thumb_proximal">
    <inertial>
      <origin xyz="0 0 0.022"/><mass value="0.0187"/>
      <inertia ixx="3.58e-06" ixy="0" ixz="0" iyy="3.58e-06" iyz="0" izz="1.13e-06"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.0095" length="0.0196"/></geometry><material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.022"/>
      <geometry><cylinder radius="0.0095" length="0.032"/></geometry><material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.022"/>
      <geometry><cylinder radius="0.0095" length="0.032"/></geometry>
    </collision>
  </link>

  <joint name="thumb_middle" type="revolute">
    <parent link="thumb_proximal"/><child link="thumb_medial"/>
    <origin xyz="0 0 0.044"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="1.4" velocity="10" effort="1"/>
  </joint>
  <link name="thumb_medial">
    <inertial>
      <origin xyz="0 0 0.017"/><mass value="0.013"/>
      <inertia ixx="1.6e-06" ixy="0" ixz="0" iyy="1.6e-06" iyz="0" izz="7.01e-07"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.009" length="0.0186"/></geometry><material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.017"/>
      <geometry><cylinder radius="0.009" length="0.022"/></geometry><material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.017"/>
      <geometry><cylinder radius="0.009" length="0.022"/></geometry>
    </collision>
  </link>

  <joint name="thumb_end" type="revolute">
    <parent link="thumb_medial"/><child link="thumb_distal"/>
    <origin xyz="0 0 0.034"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="0.98" velocity="10" effort="0.5"/>
    <mimic joint="thumb_middle" multiplier="0.7"/>
  </joint>
  <link name="thumb_distal">
    <inertial>
      <origin xyz="0 0 0.014"/><mass value="0.00953"/>
      <inertia ixx="8.52e-07" ixy="0" ixz="0" iyy="8.52e-07" iyz="0" izz="4.59e-07"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.0085" length="0.0176"/></geometry><material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.01175"/>
      <geometry><cylinder radius="0.0085" length="0.0155"/></geometry><material name="right"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.0195"/>
      <geometry><sphere radius="0.0085"/></geometry><material name="right"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.01175"/>
      <geometry><cylinder radius="0.0085" length="0.0155"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.0195"/>
      <geometry><sphere radius="0.0085"/></geometry>
    </collision>
  </link>
  <joint name="thumb_tip_mount" type="fixed">
    <parent link="thumb_distal"/><child link="thumb_tip"/>
    <origin xyz="0 0 0.028"/>
  </joint>
  <link name="thumb_tip">
    <inertial>
      <origin xyz="0 0 -0.002"/><mass value="0.001"/>
      <inertia ixx="4.33e-09" ixy="0" ixz="0" iyy="4.33e-09" iyz="0" izz="6e-09"/>
    </inertial>
  </link>

  <joint name="index_spread" type="revolute">
    <parent link="palm"/><child link="index_knuckle"/>
    <origin xyz="0 0.026 0.088"/><axis xyz="1 0 0"/>
    <limit lower="-0.35" upper="0.35" velocity="10" effort="1"/>
  </joint>
  <link name="index_knuckle">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.006"/>
      <inertia ixx="2.56e-07" ixy="0" ixz="0" iyy="2.56e-07" iyz="0" izz="2.56e-07"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.0095"/></geometry><material name="dark"/>
    </visual>
  </link>

  <joint name="index_flex" type="revolute">
    <parent link="index_knuckle"/><child link="index_proximal"/>
    <origin xyz="0 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-0.3" upper="1.6" velocity="10" effort="2"/>
  </joint>
  <link name="index_proximal">
    <inertial>
      <origin xyz="0 0 0.021"/><mass value="0.0143"/>
      <inertia ixx="2.45e-06" ixy="0" ixz="0" iyy="2.45e-06" iyz="0" izz="6.89e-07"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.0085" length="0.0176"/></geometry><material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.021"/>
      <geometry><cylinder radius="0.0085" length="0.03"/></geometry><material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.021"/>
      <geometry><cylinder radius="0.0085" length="0.03"/></geometry>
    </collision>
  </link>

  <joint name="index_middle" type="revolute">
    <parent link="index_proximal"/><child link="index_medial"/>
    <origin xyz="0 0 0.042"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="1.8" velocity="10" effort="1"/>
  </joint>
  <link name="index_medial">
    <inertial>
      <origin xyz="0 0 0.0125"/><mass value="0.00754"/>
      <inertia ixx="5.54e-07" ixy="0" ixz="0" iyy="5.54e-07" iyz="0" izz="3.22e-07"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.008" length="0.0166"/></geometry><material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.0125"/>
      <geometry><cylinder radius="0.008" length="0.013"/></geometry><material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.0125"/>
      <geometry><cylinder radius="0.008" length="0.013"/></geometry>
    </collision>
  </link>

  <joint name="index_end" type="revolute">
    <parent link="index_medial"/><child link="index_distal"/>
    <origin xyz="0 0 0.025"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="1.26" velocity="10" effort="0.5"/>
    <mimic joint="index_middle" multiplier="0.7"/>
  </joint>
  <link name="index_distal">
    <inertial>
      <origin xyz="0 0 0.01"/><mass value="0.0053"/>
      <inertia ixx="2.76e-07" ixy="0" ixz="0" iyy="2.76e-07" iyz="0" izz="1.99e-07"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.0075" length="0.0156"/></geometry><material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.00825"/>
      <geometry><cylinder radius="0.0075" length="0.0085"/></geometry><material name="right"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.0125"/>
      <geometry><sphere radius="0.0075"/></geometry><material name="right"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.00825"/>
      <geometry><cylinder radius="0.0075" length="0.0085"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.0125"/>
      <geometry><sphere radius="0.0075"/></geometry>
    </collision>
  </link>
  <joint name="index_tip_mount" type="fixed">
    <parent link="index_distal"/><child link="index_tip"/>
    <origin xyz="0 0 0.02"/>
  </joint>
  <link name="index_tip">
    <inertial>
      <origin xyz="0 0 -0.002"/><mass value="0.001"/>
      <inertia ixx="4.33e-09" ixy="0" ixz="0" iyy="4.33e-09" iyz="0" izz="6e-09"/>
    </inertial>
  </link>

  <joint name="middle_spread" type="revolute">
    <parent link="palm"/><child link="middle_knuckle"/>
    <origin xyz="0 0.005 0.092"/><axis xyz="1 0 0"/>
    <limit lower="-0.35" upper="0.35" velocity="10" effort="1"/>
  </joint>
  <link name="middle_knuckle">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.006"/>
      <inertia ixx="2.56e-07" ixy="0" ixz="0" iyy="2.56e-07" iyz="0" izz="2.56e-07"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.0095"/></geometry><material name="dark"/>
    </visual>
  </link>

  <joint name="middle_flex" type="revolute">
    <parent link="middle_knuckle"/><child link="middle_proximal"/>
    <origin xyz="0 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-0.3" upper="1.6" velocity="10" effort="2"/>
  </joint>
  <link name="middle_proximal">
    <inertial>
      <origin xyz="0 0 0.0225"/><mass value="0.0153"/>
      <inertia ixx="2.95e-06" ixy="0" ixz="0" iyy="2.95e-06" iyz="0" izz="7.38e-07"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.0085" length="0.0176"/></geometry><material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.0225"/>
      <geometry><cylinder radius="0.0085" length="0.033"/></geometry><material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.0225"/>
      <geometry><cylinder radius="0.0085" length="0.033"/></geometry>
    </collision>
  </link>

  <joint name="middle_middle" type="revolute">
    <parent link="middle_proximal"/><child link="middle_medial"/>
    <origin xyz="0 0 0.045"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="1.8" velocity="10" effort="1"/>
  </joint>
  <link name="middle_medial">
    <inertial>
      <origin xyz="0 0 0.014"/><mass value="0.00844"/>
      <inertia ixx="7.32e-07" ixy="0" ixz="0" iyy="7.32e-07" iyz="0" izz="3.6e-07"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.008" length="0.0166"/></geometry><material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.014"/>
      <geometry><cylinder radius="0.008" length="0.016"/></geometry><material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.014"/>
      <geometry><cylinder radius="0.008" length="0.016"/></geometry>
    </collision>
  </link>

  <joint name="middle_end" type="revolute">
    <parent link="middle_medial"/><child link="middle_distal"/>
    <origin xyz="0 0 0.028"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="1.26" velocity="10" effort="0.5"/>
    <mimic joint="middle_middle" multiplier="0.7"/>
  </joint>
  <link name="middle_distal">
    <inertial>
      <origin xyz="0 0 0.0105"/><mass value="0.00557"/>
      <inertia ixx="3.09e-07" ixy="0" ixz="0" iyy="3.09e-07" iyz="0" izz="2.09e-07"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.0075" length="0.0156"/></geometry><material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.00875"/>
      <geometry><cylinder radius="0.0075" length="0.0095"/></geometry><material name="right"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.0135"/>
      <geometry><sphere radius="0.0075"/></geometry><material name="right"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.00875"/>
      <geometry><cylinder radius="0.0075" length="0.0095"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.0135"/>
      <geometry><sphere radius="0.0075"/></geometry>
    </collision>
  </link>
  <joint name="middle_tip_mount" type="fixed">
    <parent link="middle_distal"/><child link="middle_tip"/>
    <origin xyz="0 0 0.021"/>
  </joint>
  <link name="middle_tip">
    <inertial>
      <origin xyz="0 0 -0.002"/><mass value="0.001"/>
      <inertia ixx="4.33e-09" ixy="0" ixz="0" iyy="4.33e-09" iyz="0" izz="6e-09"/>
    </inertial>
  </link>

  <joint name="ring_spread" type="revolute">
    <parent link="palm"/><child link="ring_knuckle"/>
    <origin xyz="0 -0.016 0.088"/><axis xyz="1 0 0"/>
    <limit lower="-0.35" upper="0.35" velocity="10" effort="1"/>
  </joint>
  <link name="ring_knuckle">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.006"/>
      <inertia ixx="2.56e-07" ixy="0" ixz="0" iyy="2.56e-07" iyz="0" izz="2.56e-07"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.0095"/></geometry><material name="dark"/>
    </visual>
  </link>

  <joint name="ring_flex" type="revolute">
    <parent link="ring_knuckle"/><child link="ring_proximal"/>
    <origin xyz="0 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-0.3" upper="1.6" velocity="10" effort="2"/>
  </joint>
  <link name="ring_proximal">
    <inertial>
      <origin xyz="0 0 0.021"/><mass value="0.0143"/>
      <inertia ixx="2.45e-06" ixy="0" ixz="0" iyy="2.45e-06" iyz="0" izz="6.89e-07"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.0085" length="0.0176"/></geometry><material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.021"/>
      <geometry><cylinder radius="0.0085" length="0.03"/></geometry><material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.021"/>
      <geometry><cylinder radius="0.0085" length="0.03"/></geometry>
    </collision>
  </link>

  <joint name="ring_middle" type="revolute">
    <parent link="ring_proximal"/><child link="ring_medial"/>
    <origin xyz="0 0 0.042"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="1.8" velocity="10" effort="1"/>
  </joint>
  <link name="ring_medial">
    <inertial>
      <origin xyz="0 0 0.013"/><mass value="0.00784"/>
      <inertia ixx="6.09e-07" ixy="0" ixz="0" iyy="6.09e-07" iyz="0" izz="3.35e-07"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.008" length="0.0166"/></geometry><material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.013"/>
      <geometry><cylinder radius="0.008" length="0.014"/></geometry><material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.013"/>
      <geometry><cylinder radius="0.008" length="0.014"/></geometry>
    </collision>
  </link>

  <joint name="ring_end" type="revolute">
    <parent link="ring_medial"/><child link="ring_distal"/>
    <origin xyz="0 0 0.026"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="1.26" velocity="10" effort="0.5"/>
    <mimic joint="ring_middle" multiplier="0.7"/>
  </joint>
  <link name="ring_distal">
    <inertial>
      <origin xyz="0 0 0.01"/><mass value="0.0053"/>
      <inertia ixx="2.76e-07" ixy="0" ixz="0" iyy="2.76e-07" iyz="0" izz="1.99e-07"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.0075" length="0.0156"/></geometry><material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.00825"/>
      <geometry><cylinder radius="0.0075" length="0.0085"/></geometry><material name="right"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.0125"/>
      <geometry><sphere radius="0.0075"/></geometry><material name="right"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.00825"/>
      <geometry><cylinder radius="0.0075" length="0.0085"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.0125"/>
      <geometry><sphere radius="0.0075"/></geometry>
    </collision>
  </link>
  <joint name="ring_tip_mount" type="fixed">
    <parent link="ring_distal"/><child link="ring_tip"/>
    <origin xyz="0 0 0.02"/>
  </joint>
  <link name="ring_tip">
    <inertial>
      <origin xyz="0 0 -0.002"/><mass value="0.001"/>
      <inertia ixx="4.33e-09" ixy="0" ixz="0" iyy="4.33e-09" iyz="0" izz="6e-09"/>
    </inertial>
  </link>

  <joint name="little_spread" type="revolute">
    <parent link="palm"/><child link="little_knuckle"/>
    <origin xyz="0 -0.037 0.08"/><axis xyz="1 0 0"/>
    <limit lower="-0.35" upper="0.35" velocity="10" effort="1"/>
  </joint>
  <link name="little_knuckle">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.006"/>
      <inertia ixx="2.56e-07" ixy="0" ixz="0" iyy="2.56e-07" iyz="0" izz="2.56e-07"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.0095"/></geometry><material name="dark"/>
    </visual>
  </link>

  <joint name="little_flex" type="revolute">
    <parent link="little_knuckle"/><child link="little_proximal"/>
    <origin xyz="0 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-0.3" upper="1.6" velocity="10" effort="2"/>
  </joint>
  <link name="little_proximal">
    <inertial>
      <origin xyz="0 0 0.018"/><mass value="0.0123"/>
      <inertia ixx="1.62e-06" ixy="0" ixz="0" iyy="1.62e-06" iyz="0" izz="5.9e-07"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.0085" length="0.0176"/></geometry><material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.018"/>
      <geometry><cylinder radius="0.0085" length="0.024"/></geometry><material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.018"/>
      <geometry><cylinder radius="0.0085" length="0.024"/></geometry>
    </collision>
  </link>

  <joint name="little_middle" type="revolute">
    <parent link="little_proximal"/><child link="little_medial"/>
    <origin xyz="0 0 0.036"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="1.8" velocity="10" effort="1"/>
  </joint>
  <link name="little_medial">
    <inertial>
      <origin xyz="0 0 0.011"/><mass value="0.00664"/>
      <inertia ixx="4.09e-07" ixy="0" ixz="0" iyy="4.09e-07" iyz="0" izz="2.83e-07"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.008" length="0.0166"/></geometry><material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.011"/>
      <geometry><cylinder radius="0.008" length="0.01"/></geometry><material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.011"/>
      <geometry><cylinder radius="0.008" length="0.01"/></geometry>
    </collision>
  </link>

  <joint name="little_end" type="revolute">
    <parent link="little_medial"/><child link="little_distal"/>
    <origin xyz="0 0 0.022"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="1.26" velocity="10" effort="0.5"/>
    <mimic joint="little_middle" multiplier="0.7"/>
  </joint>
  <link name="little_distal">
    <inertial>
      <origin xyz="0 0 0.0095"/><mass value="0.00504"/>
      <inertia ixx="2.46e-07" ixy="0" ixz="0" iyy="2.46e-07" iyz="0" izz="1.89e-07"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.0075" length="0.0156"/></geometry><material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.00775"/>
      <geometry><cylinder radius="0.0075" length="0.0075"/></geometry><material name="right"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.0115"/>
      <geometry><sphere radius="0.0075"/></geometry><material name="right"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.00775"/>
      <geometry><cylinder radius="0.0075" length="0.0075"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.0115"/>
      <geometry><sphere radius="0.0075"/></geometry>
    </collision>
  </link>
  <joint name="little_tip_mount" type="fixed">
    <parent link="little_distal"/><child link="little_tip"/>
    <origin xyz="0 0 0.019"/>
  </joint>
  <link name="little_tip">
    <inertial>
      <origin xyz="0 0 -0.002"/><mass value="0.001"/>
      <inertia ixx="4.33e-09" ixy="0" ixz="0" iyy="4.33e-09" iyz="0" izz="6e-09"/>
    </inertial>
  </link>
</robot>

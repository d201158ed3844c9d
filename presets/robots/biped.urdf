<?xml version="1.0"?>
<!--
  A legs-only robot for badminton footwork: five motors a leg, and no hip yaw.
  Z is up and X forward. With every joint at zero it stands straight on flat soles.
  Roll, pitch and yaw turn about +X, +Y and +Z on both sides. Left is blue and right orange.
-->
<robot name="biped">
  <material name="shell"><color rgba="0.9 0.91 0.93 1"/></material>
  <material name="dark"><color rgba="0.17 0.19 0.23 1"/></material>
  <material name="left"><color rgba="0.13 0.55 0.75 1"/></material>
  <material name="right"><color rgba="0.95 0.5 0.15 1"/></material>

  <link name="pelvis">
    <inertial>
      <origin xyz="0 0 0.1008"/><mass value="2.6"/>
      <inertia ixx="0.0113" ixy="0" ixz="0" iyy="0.00592" iyz="0" izz="0.0102"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.11"/>
      <geometry><box size="0.11 0.2 0.09"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.025"/>
      <geometry><box size="0.05 0.06 0.08"/></geometry><material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0 0 0" rpy="1.57079633 0 0"/>
      <geometry><cylinder radius="0.016" length="0.1"/></geometry><material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0.056 0 0.118"/>
      <geometry><box size="0.006 0.13 0.028"/></geometry><material name="dark"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.11"/>
      <geometry><box size="0.11 0.2 0.09"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.025"/>
      <geometry><box size="0.05 0.06 0.08"/></geometry>
    </collision>
  </link>

  <joint name="left_hip_roll" type="revolute">
    <parent link="pelvis"/><child link="left_hip_roll_link"/>
    <origin xyz="0 0.075 0"/><axis xyz="1 0 0"/>
    <limit lower="-0.6981" upper="0.8727" velocity="12" effort="30"/>
  </joint>
  <link name="left_hip_roll_link">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.3"/>
      <inertia ixx="7.5e-05" ixy="0" ixz="0" iyy="7.5e-05" iyz="0" izz="7.5e-05"/>
    </inertial>
  </link>

  <joint name="left_hip_pitch" type="revolute">
    <parent link="left_hip_roll_link"/><child link="left_thigh"/>
    <origin xyz="0 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-1.9199" upper="0.8727" velocity="14" effort="40"/>
  </joint>
  <link name="left_thigh">
    <inertial>
      <origin xyz="0 0 -0.0779"/><mass value="0.8"/>
      <inertia ixx="0.00434" ixy="0" ixz="0" iyy="0.00434" iyz="0" izz="0.000265"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.034"/></geometry><material name="left"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.1175"/>
      <geometry><cylinder radius="0.023" length="0.195"/></geometry><material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.034"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 -0.1175"/>
      <geometry><cylinder radius="0.023" length="0.195"/></geometry>
    </collision>
  </link>

  <joint name="left_knee" type="revolute">
    <parent link="left_thigh"/><child link="left_shin"/>
    <origin xyz="0 0 -0.23"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="2.4435" velocity="16" effort="40"/>
  </joint>
  <link name="left_shin">
    <inertial>
      <origin xyz="0 0 -0.0579"/><mass value="0.6"/>
      <inertia ixx="0.00256" ixy="0" ixz="0" iyy="0.00255" iyz="0" izz="0.000169"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.57079633 0 0"/>
      <geometry><cylinder radius="0.029" length="0.052"/></geometry><material name="left"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.1025"/>
      <geometry><cylinder radius="0.018" length="0.175"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.21"/>
      <geometry><cylinder radius="0.011" length="0.04"/></geometry><material name="dark"/>
    </visual>
    <collision>
      <origin xyz="0 0 0" rpy="1.57079633 0 0"/>
      <geometry><cylinder radius="0.029" length="0.052"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 -0.1025"/>
      <geometry><cylinder radius="0.018" length="0.175"/></geometry>
    </collision>
  </link>

  <joint name="left_ankle_pitch" type="revolute">
    <parent link="left_shin"/><child link="left_ankle_pitch_link"/>
    <origin xyz="0 0 -0.23"/><axis xyz="0 1 0"/>
    <limit lower="-1.0472" upper="0.8727" velocity="14" effort="25"/>
  </joint>
  <link name="left_ankle_pitch_link">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.15"/>
      <inertia ixx="3.75e-05" ixy="0" ixz="0" iyy="3.75e-05" iyz="0" izz="3.75e-05"/>
    </inertial>
  </link>

  <joint name="left_ankle_roll" type="revolute">
    <parent link="left_ankle_pitch_link"/><child link="left_foot"/>
    <origin xyz="0 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-0.7854" upper="0.7854" velocity="14" effort="20"/>
  </joint>
  <link name="left_foot">
    <inertial>
      <origin xyz="0.0145 0 -0.027"/><mass value="0.3"/>
      <inertia ixx="0.000147" ixy="0" ixz="3.17e-05" iyy="0.000435" iyz="0" izz="0.000446"/>
    </inertial>
    <visual>
      <origin xyz="0.02 0 -0.037"/>
      <geometry><box size="0.14 0.064 0.016"/></geometry><material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0.012 0 -0.023"/>
      <geometry><box size="0.1 0.048 0.012"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.022"/></geometry><material name="left"/>
    </visual>
    <collision>
      <origin xyz="0.02 0 -0.037"/>
      <geometry><box size="0.14 0.064 0.016"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.012 0 -0.023"/>
      <geometry><box size="0.1 0.048 0.012"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.022"/></geometry>
    </collision>
  </link>

  <joint name="right_hip_roll" type="revolute">
    <parent link="pelvis"/><child link="right_hip_roll_link"/>
    <origin xyz="0 -0.075 0"/><axis xyz="1 0 0"/>
    <limit lower="-0.8727" upper="0.6981" velocity="12" effort="30"/>
  </joint>
  <link name="right_hip_roll_link">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.3"/>
      <inertia ixx="7.5e-05" ixy="0" ixz="0" iyy="7.5e-05" iyz="0" izz="7.5e-05"/>
    </inertial>
  </link>

  <joint name="right_hip_pitch" type="revolute">
    <parent link="right_hip_roll_link"/><child link="right_thigh"/>
    <origin xyz="0 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-1.9199" upper="0.8727" velocity="14" effort="40"/>
  </joint>
  <link name="right_thigh">
    <inertial>
      <origin xyz="0 0 -0.0779"/><mass value="0.8"/>
      <inertia ixx="0.00434" ixy="0" ixz="0" iyy="0.00434" iyz="0" izz="0.000265"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.034"/></geometry><material name="right"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.1175"/>
      <geometry><cylinder radius="0.023" length="0.195"/></geometry><material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.034"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 -0.1175"/>
      <geometry><cylinder radius="0.023" length="0.195"/></geometry>
    </collision>
  </link>

  <joint name="right_knee" type="revolute">
    <parent link="right_thigh"/><child link="right_shin"/>
    <origin xyz="0 0 -0.23"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="2.4435" velocity="16" effort="40"/>
  </joint>
  <link name="right_shin">
    <inertial>
      <origin xyz="0 0 -0.0579"/><mass value="0.6"/>
      <inertia ixx="0.00256" ixy="0" ixz="0" iyy="0.00255" iyz="0" izz="0.000169"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.57079633 0 0"/>
      <geometry><cylinder radius="0.029" length="0.052"/></geometry><material name="right"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.1025"/>
      <geometry><cylinder radius="0.018" length="0.175"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.21"/>
      <geometry><cylinder radius="0.011" length="0.04"/></geometry><material name="dark"/>
    </visual>
    <collision>
      <origin xyz="0 0 0" rpy="1.57079633 0 0"/>
      <geometry><cylinder radius="0.029" length="0.052"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 -0.1025"/>
      <geometry><cylinder radius="0.018" length="0.175"/></geometry>
    </collision>
  </link>

  <joint name="right_ankle_pitch" type="revolute">
    <parent link="right_shin"/><child link="right_ankle_pitch_link"/>
    <origin xyz="0 0 -0.23"/><axis xyz="0 1 0"/>
    <limit lower="-1.0472" upper="0.8727" velocity="14" effort="25"/>
  </joint>
  <link name="right_ankle_pitch_link">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.15"/>
      <inertia ixx="3.75e-05" ixy="0" ixz="0" iyy="3.75e-05" iyz="0" izz="3.75e-05"/>
    </inertial>
  </link>

  <joint name="right_ankle_roll" type="revolute">
    <parent link="right_ankle_pitch_link"/><child link="right_foot"/>
    <origin xyz="0 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-0.7854" upper="0.7854" velocity="14" effort="20"/>
  </joint>
  <link name="right_foot">
    <inertial>
      <origin xyz="0.0145 0 -0.027"/><mass value="0.3"/>
      <inertia ixx="0.000147" ixy="0" ixz="3.17e-05" iyy="0.000435" iyz="0" izz="0.000446"/>
    </inertial>
    <visual>
      <origin xyz="0.02 0 -0.037"/>
      <geometry><box size="0.14 0.064 0.016"/></geometry><material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0.012 0 -0.023"/>
      <geometry><box size="0.1 0.048 0.012"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.022"/></geometry><material name="right"/>
    </visual>
    <collision>
      <origin xyz="0.02 0 -0.037"/>
      <geometry><box size="0.14 0.064 0.016"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.012 0 -0.023"/>
      <geometry><box size="0.1 0.048 0.012"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.022"/></geometry>
    </collision>
  </link>
</robot>

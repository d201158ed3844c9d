<?xml version="1.0"?>
<!--
  A 1.4 m humanoid: six motors a leg, seven an arm, three in the waist and two in the neck.
  Z is up and X forward. With every joint at zero it stands straight on flat soles.
  Roll, pitch and yaw turn about +X, +Y and +Z on both sides. Left is blue and right orange.
-->
<robot name="humanoid">
  <material name="shell"><color rgba="0.9 0.91 0.93 1"/></material>
  <material name="dark"><color rgba="0.17 0.19 0.23 1"/></material>
  <material name="left"><color rgba="0.13 0.55 0.75 1"/></material>
  <material name="right"><color rgba="0.95 0.5 0.15 1"/></material>

  <link name="pelvis">
    <inertial>
      <origin xyz="0 0 0.0501"/><mass value="4.5"/>
      <inertia ixx="0.0134" ixy="0" ixz="0" iyy="0.0121" iyz="0" izz="0.0113"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.015"/>
      <geometry><box size="0.11 0.06 0.1"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.0825"/>
      <geometry><box size="0.12 0.17 0.035"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 0" rpy="1.57079633 0 0"/>
      <geometry><cylinder radius="0.025" length="0.12"/></geometry><material name="dark"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.015"/>
      <geometry><box size="0.11 0.06 0.1"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.0825"/>
      <geometry><box size="0.12 0.17 0.035"/></geometry>
    </collision>
  </link>

  <joint name="left_hip_pitch" type="revolute">
    <parent link="pelvis"/><child link="left_hip_pitch_link"/>
    <origin xyz="0 0.09 0"/><axis xyz="0 1 0"/>
    <limit lower="-2.3562" upper="0.8727" velocity="20" effort="120"/>
  </joint>
  <link name="left_hip_pitch_link">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.6"/>
      <inertia ixx="0.00015" ixy="0" ixz="0" iyy="0.00015" iyz="0" izz="0.00015"/>
    </inertial>
  </link>

  <joint name="left_hip_roll" type="revolute">
    <parent link="left_hip_pitch_link"/><child link="left_hip_roll_link"/>
    <origin xyz="0 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-0.6109" upper="1.3963" velocity="20" effort="120"/>
  </joint>
  <link name="left_hip_roll_link">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.6"/>
      <inertia ixx="0.00015" ixy="0" ixz="0" iyy="0.00015" iyz="0" izz="0.00015"/>
    </inertial>
  </link>

  <joint name="left_hip_yaw" type="revolute">
    <parent link="left_hip_roll_link"/><child link="left_thigh"/>
    <origin xyz="0 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-1.0472" upper="1.309" velocity="20" effort="80"/>
  </joint>
  <link name="left_thigh">
    <inertial>
      <origin xyz="0 0 -0.1151"/><mass value="2.6"/>
      <inertia ixx="0.0256" ixy="0" ixz="0" iyy="0.0256" iyz="0" izz="0.00252"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.052"/></geometry><material name="left"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.16"/>
      <geometry><cylinder radius="0.043" length="0.26"/></geometry><material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.052"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 -0.16"/>
      <geometry><cylinder radius="0.043" length="0.26"/></geometry>
    </collision>
  </link>

  <joint name="left_knee" type="revolute">
    <parent link="left_thigh"/><child link="left_shin"/>
    <origin xyz="0 0 -0.32"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="2.7053" velocity="20" effort="140"/>
  </joint>
  <link name="left_shin">
    <inertial>
      <origin xyz="0 0 -0.0801"/><mass value="1.8"/>
      <inertia ixx="0.0144" ixy="0" ixz="0" iyy="0.0143" iyz="0" izz="0.00154"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.57079633 0 0"/>
      <geometry><cylinder radius="0.047" length="0.09"/></geometry><material name="left"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.14"/>
      <geometry><cylinder radius="0.034" length="0.23"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.2825"/>
      <geometry><cylinder radius="0.02" length="0.055"/></geometry><material name="dark"/>
    </visual>
    <collision>
      <origin xyz="0 0 0" rpy="1.57079633 0 0"/>
      <geometry><cylinder radius="0.047" length="0.09"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 -0.14"/>
      <geometry><cylinder radius="0.034" length="0.23"/></geometry>
    </collision>
  </link>

  <joint name="left_ankle_pitch" type="revolute">
    <parent link="left_shin"/><child link="left_ankle_pitch_link"/>
    <origin xyz="0 0 -0.31"/><axis xyz="0 1 0"/>
    <limit lower="-0.9599" upper="1.0472" velocity="20" effort="60"/>
  </joint>
  <link name="left_ankle_pitch_link">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.2"/>
      <inertia ixx="5e-05" ixy="0" ixz="0" iyy="5e-05" iyz="0" izz="5e-05"/>
    </inertial>
  </link>

  <joint name="left_ankle_roll" type="revolute">
    <parent link="left_ankle_pitch_link"/><child link="left_foot"/>
    <origin xyz="0 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-0.6109" upper="0.6109" velocity="20" effort="40"/>
  </joint>
  <link name="left_foot">
    <inertial>
      <origin xyz="0.0284 0 -0.0343"/><mass value="0.6"/>
      <inertia ixx="0.00054" ixy="0" ixz="0.000178" iyy="0.00177" iyz="0" izz="0.00178"/>
    </inertial>
    <visual>
      <origin xyz="0.04 0 -0.05"/>
      <geometry><box size="0.2 0.085 0.02"/></geometry><material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0.028 0 -0.031"/>
      <geometry><box size="0.15 0.068 0.018"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.032"/></geometry><material name="left"/>
    </visual>
    <collision>
      <origin xyz="0.04 0 -0.05"/>
      <geometry><box size="0.2 0.085 0.02"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.028 0 -0.031"/>
      <geometry><box size="0.15 0.068 0.018"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.032"/></geometry>
    </collision>
  </link>

  <joint name="right_hip_pitch" type="revolute">
    <parent link="pelvis"/><child link="right_hip_pitch_link"/>
    <origin xyz="0 -0.09 0"/><axis xyz="0 1 0"/>
    <limit lower="-2.3562" upper="0.8727" velocity="20" effort="120"/>
  </joint>
  <link name="right_hip_pitch_link">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.6"/>
      <inertia ixx="0.00015" ixy="0" ixz="0" iyy="0.00015" iyz="0" izz="0.00015"/>
    </inertial>
  </link>

  <joint name="right_hip_roll" type="revolute">
    <parent link="right_hip_pitch_link"/><child link="right_hip_roll_link"/>
    <origin xyz="0 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-1.3963" upper="0.6109" velocity="20" effort="120"/>
  </joint>
  <link name="right_hip_roll_link">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.6"/>
      <inertia ixx="0.00015" ixy="0" ixz="0" iyy="0.00015" iyz="0" izz="0.00015"/>
    </inertial>
  </link>

  <joint name="right_hip_yaw" type="revolute">
    <parent link="right_hip_roll_link"/><child link="right_thigh"/>
    <origin xyz="0 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-1.309" upper="1.0472" velocity="20" effort="80"/>
  </joint>
  <link name="right_thigh">
    <inertial>
      <origin xyz="0 0 -0.1151"/><mass value="2.6"/>
      <inertia ixx="0.0256" ixy="0" ixz="0" iyy="0.0256" iyz="0" izz="0.00252"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.052"/></geometry><material name="right"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.16"/>
      <geometry><cylinder radius="0.043" length="0.26"/></geometry><material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.052"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 -0.16"/>
      <geometry><cylinder radius="0.043" length="0.26"/></geometry>
    </collision>
  </link>

  <joint name="right_knee" type="revolute">
    <parent link="right_thigh"/><child link="right_shin"/>
    <origin xyz="0 0 -0.32"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="2.7053" velocity="20" effort="140"/>
  </joint>
  <link name="right_shin">
    <inertial>
      <origin xyz="0 0 -0.0801"/><mass value="1.8"/>
      <inertia ixx="0.0144" ixy="0" ixz="0" iyy="0.0143" iyz="0" izz="0.00154"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.57079633 0 0"/>
      <geometry><cylinder radius="0.047" length="0.09"/></geometry><material name="right"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.14"/>
      <geometry><cylinder radius="0.034" length="0.23"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.2825"/>
      <geometry><cylinder radius="0.02" length="0.055"/></geometry><material name="dark"/>
    </visual>
    <collision>
      <origin xyz="0 0 0" rpy="1.57079633 0 0"/>
      <geometry><cylinder radius="0.047" length="0.09"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 -0.14"/>
      <geometry><cylinder radius="0.034" length="0.23"/></geometry>
    </collision>
  </link>

  <joint name="right_ankle_pitch" type="revolute">
    <parent link="right_shin"/><child link="right_ankle_pitch_link"/>
    <origin xyz="0 0 -0.31"/><axis xyz="0 1 0"/>
    <limit lower="-0.9599" upper="1.0472" velocity="20" effort="60"/>
  </joint>
  <link name="right_ankle_pitch_link">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.2"/>
      <inertia ixx="5e-05" ixy="0" ixz="0" iyy="5e-05" iyz="0" izz="5e-05"/>
    </inertial>
  </link>

  <joint name="right_ankle_roll" type="revolute">
    <parent link="right_ankle_pitch_link"/><child link="right_foot"/>
    <origin xyz="0 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-0.6109" upper="0.6109" velocity="20" effort="40"/>
  </joint>
  <link name="right_foot">
    <inertial>
      <origin xyz="0.0284 0 -0.0343"/><mass value="0.6"/>
      <inertia ixx="0.00054" ixy="0" ixz="0.000178" iyy="0.00177" iyz="0" izz="0.00178"/>
    </inertial>
    <visual>
      <origin xyz="0.04 0 -0.05"/>
      <geometry><box size="0.2 0.085 0.02"/></geometry><material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0.028 0 -0.031"/>
      <geometry><box size="0.15 0.068 0.018"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.032"/></geometry><material name="right"/>
    </visual>
    <collision>
      <origin xyz="0.04 0 -0.05"/>
      <geometry><box size="0.2 0.085 0.02"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.028 0 -0.031"/>
      <geometry><box size="0.15 0.068 0.018"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.032"/></geometry>
    </collision>
  </link>

  <joint name="waist_yaw" type="revolute">
    <parent link="pelvis"/><child link="waist_yaw_link"/>
    <origin xyz="0 0 0.135"/><axis xyz="0 0 1"/>
    <limit lower="-1.309" upper="1.309" velocity="15" effort="80"/>
  </joint>
  <link name="waist_yaw_link">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.4"/>
      <inertia ixx="0.0001" ixy="0" ixz="0" iyy="0.0001" iyz="0" izz="0.0001"/>
    </inertial>
  </link>

  <joint name="waist_roll" type="revolute">
    <parent link="waist_yaw_link"/><child link="waist_roll_link"/>
    <origin xyz="0 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-0.6109" upper="0.6109" velocity="15" effort="80"/>
  </joint>
  <link name="waist_roll_link">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.4"/>
      <inertia ixx="0.0001" ixy="0" ixz="0" iyy="0.0001" iyz="0" izz="0.0001"/>
    </inertial>
  </link>

  <joint name="waist_pitch" type="revolute">
    <parent link="waist_roll_link"/><child link="torso"/>
    <origin xyz="0 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-0.6109" upper="1.2217" velocity="15" effort="100"/>
  </joint>
  <link name="torso">
    <inertial>
      <origin xyz="0 0 0.2073"/><mass value="8"/>
      <inertia ixx="0.0776" ixy="0" ixz="0" iyy="0.059" iyz="0" izz="0.0394"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.05"/></geometry><material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.09"/>
      <geometry><box size="0.1 0.15 0.09"/></geometry><material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.235"/>
      <geometry><box size="0.13 0.22 0.2"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.295" rpy="1.57079633 0 0"/>
      <geometry><cylinder radius="0.022" length="0.32"/></geometry><material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.3775"/>
      <geometry><cylinder radius="0.024" length="0.085"/></geometry><material name="dark"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.09"/>
      <geometry><box size="0.1 0.15 0.09"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.235"/>
      <geometry><box size="0.13 0.22 0.2"/></geometry>
    </collision>
  </link>

  <joint name="neck_yaw" type="revolute">
    <parent link="torso"/><child link="neck_link"/>
    <origin xyz="0 0 0.385"/><axis xyz="0 0 1"/>
    <limit lower="-1.4835" upper="1.4835" velocity="15" effort="10"/>
  </joint>
  <link name="neck_link">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.2"/>
      <inertia ixx="5e-05" ixy="0" ixz="0" iyy="5e-05" iyz="0" izz="5e-05"/>
    </inertial>
  </link>

  <joint name="neck_pitch" type="revolute">
    <parent link="neck_link"/><child link="head"/>
    <origin xyz="0 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-0.8727" upper="0.9599" velocity="15" effort="10"/>
  </joint>
  <link name="head">
    <inertial>
      <origin xyz="0 0 0.102"/><mass value="1.6"/>
      <inertia ixx="0.00496" ixy="0" ixz="0" iyy="0.00496" iyz="0" izz="0.00496"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.102"/>
      <geometry><sphere radius="0.088"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0.071 0.03 0.115"/>
      <geometry><sphere radius="0.015"/></geometry><material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0.071 -0.03 0.115"/>
      <geometry><sphere radius="0.015"/></geometry><material name="dark"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.102"/>
      <geometry><sphere radius="0.088"/></geometry>
    </collision>
  </link>

  <joint name="left_shoulder_pitch" type="revolute">
    <parent link="torso"/><child link="left_shoulder_pitch_link"/>
    <origin xyz="0 0.185 0.295"/><axis xyz="0 1 0"/>
    <limit lower="-3.3161" upper="1.3963" velocity="20" effort="40"/>
  </joint>
  <link name="left_shoulder_pitch_link">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.3"/>
      <inertia ixx="7.5e-05" ixy="0" ixz="0" iyy="7.5e-05" iyz="0" izz="7.5e-05"/>
    </inertial>
  </link>

  <joint name="left_shoulder_roll" type="revolute">
    <parent link="left_shoulder_pitch_link"/><child link="left_shoulder_roll_link"/>
    <origin xyz="0 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-0.6981" upper="2.9671" velocity="20" effort="40"/>
  </joint>
  <link name="left_shoulder_roll_link">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.3"/>
      <inertia ixx="7.5e-05" ixy="0" ixz="0" iyy="7.5e-05" iyz="0" izz="7.5e-05"/>
    </inertial>
  </link>

  <joint name="left_shoulder_yaw" type="revolute">
    <parent link="left_shoulder_roll_link"/><child link="left_upper_arm"/>
    <origin xyz="0 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-2.0944" upper="2.0944" velocity="20" effort="25"/>
  </joint>
  <link name="left_upper_arm">
    <inertial>
      <origin xyz="0 0 -0.0679"/><mass value="1.0"/>
      <inertia ixx="0.00546" ixy="0" ixz="0" iyy="0.00546" iyz="0" izz="0.00057"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.044"/></geometry><material name="left"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.1175"/>
      <geometry><cylinder radius="0.029" length="0.185"/></geometry><material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.044"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 -0.1175"/>
      <geometry><cylinder radius="0.029" length="0.185"/></geometry>
    </collision>
  </link>

  <joint name="left_elbow" type="revolute">
    <parent link="left_upper_arm"/><child link="left_forearm"/>
    <origin xyz="0 0 -0.23"/><axis xyz="0 1 0"/>
    <limit lower="-2.618" upper="0" velocity="20" effort="25"/>
  </joint>
  <link name="left_forearm">
    <inertial>
      <origin xyz="0 0 -0.0526"/><mass value="0.7"/>
      <inertia ixx="0.0024" ixy="0" ixz="0" iyy="0.00238" iyz="0" izz="0.000289"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.57079633 0 0"/>
      <geometry><cylinder radius="0.032" length="0.062"/></geometry><material name="left"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.0925"/>
      <geometry><cylinder radius="0.024" length="0.145"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.1825"/>
      <geometry><cylinder radius="0.013" length="0.035"/></geometry><material name="dark"/>
    </visual>
    <collision>
      <origin xyz="0 0 0" rpy="1.57079633 0 0"/>
      <geometry><cylinder radius="0.032" length="0.062"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 -0.0925"/>
      <geometry><cylinder radius="0.024" length="0.145"/></geometry>
    </collision>
  </link>

  <joint name="left_wrist_yaw" type="revolute">
    <parent link="left_forearm"/><child link="left_wrist_yaw_link"/>
    <origin xyz="0 0 -0.2"/><axis xyz="0 0 1"/>
    <limit lower="-1.9199" upper="1.9199" velocity="20" effort="8"/>
  </joint>
  <link name="left_wrist_yaw_link">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.1"/>
      <inertia ixx="2.5e-05" ixy="0" ixz="0" iyy="2.5e-05" iyz="0" izz="2.5e-05"/>
    </inertial>
  </link>

  <joint name="left_wrist_pitch" type="revolute">
    <parent link="left_wrist_yaw_link"/><child link="left_wrist_pitch_link"/>
    <origin xyz="0 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-0.8727" upper="0.8727" velocity="20" effort="8"/>
  </joint>
  <link name="left_wrist_pitch_link">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.1"/>
      <inertia ixx="2.5e-05" ixy="0" ixz="0" iyy="2.5e-05" iyz="0" izz="2.5e-05"/>
    </inertial>
  </link>

  <joint name="left_wrist_roll" type="revolute">
    <parent link="left_wrist_pitch_link"/><child link="left_hand"/>
    <origin xyz="0 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-1.3963" upper="1.3963" velocity="20" effort="8"/>
  </joint>
  <link name="left_hand">
    <inertial>
      <origin xyz="0 0 -0.0508"/><mass value="0.3"/>
      <inertia ixx="0.000472" ixy="0" ixz="0" iyy="0.000531" iyz="0" izz="9.1e-05"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.022"/></geometry><material name="left"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.068"/>
      <geometry><box size="0.06 0.022 0.1"/></geometry><material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0.039 0 -0.05"/>
      <geometry><box size="0.018 0.018 0.045"/></geometry><material name="dark"/>
    </visual>
    <collision>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.022"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 -0.068"/>
      <geometry><box size="0.06 0.022 0.1"/></geometry>
    </collision>
  </link>

  <joint name="right_shoulder_pitch" type="revolute">
    <parent link="torso"/><child link="right_shoulder_pitch_link"/>
    <origin xyz="0 -0.185 0.295"/><axis xyz="0 1 0"/>
    <limit lower="-3.3161" upper="1.3963" velocity="20" effort="40"/>
  </joint>
  <link name="right_shoulder_pitch_link">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.3"/>
      <inertia ixx="7.5e-05" ixy="0" ixz="0" iyy="7.5e-05" iyz="0" izz="7.5e-05"/>
    </inertial>
  </link>

  <joint name="right_shoulder_roll" type="revolute">
    <parent link="right_shoulder_pitch_link"/><child link="right_shoulder_roll_link"/>
    <origin xyz="0 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-2.9671" upper="0.6981" velocity="20" effort="40"/>
  </joint>
  <link name="right_shoulder_roll_link">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.3"/>
      <inertia ixx="7.5e-05" ixy="0" ixz="0" iyy="7.5e-05" iyz="0" izz="7.5e-05"/>
    </inertial>
  </link>

  <joint name="right_shoulder_yaw" type="revolute">
    <parent link="right_shoulder_roll_link"/><child link="right_upper_arm"/>
    <origin xyz="0 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-2.0944" upper="2.0944" velocity="20" effort="25"/>
  </joint>
  <link name="right_upper_arm">
    <inertial>
      <origin xyz="0 0 -0.0679"/><mass value="1.0"/>
      <inertia ixx="0.00546" ixy="0" ixz="0" iyy="0.00546" iyz="0" izz="0.00057"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.044"/></geometry><material name="right"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.1175"/>
      <geometry><cylinder radius="0.029" length="0.185"/></geometry><material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.044"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 -0.1175"/>
      <geometry><cylinder radius="0.029" length="0.185"/></geometry>
    </collision>
  </link>

  <joint name="right_elbow" type="revolute">
    <parent link="right_upper_arm"/><child link="right_forearm"/>
    <origin xyz="0 0 -0.23"/><axis xyz="0 1 0"/>
    <limit lower="-2.618" upper="0" velocity="20" effort="25"/>
  </joint>
  <link name="right_forearm">
    <inertial>
      <origin xyz="0 0 -0.0526"/><mass value="0.7"/>
      <inertia ixx="0.0024" ixy="0" ixz="0" iyy="0.00238" iyz="0" izz="0.000289"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.57079633 0 0"/>
      <geometry><cylinder radius="0.032" length="0.062"/></geometry><material name="right"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.0925"/>
      <geometry><cylinder radius="0.024" length="0.145"/></geometry><material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.1825"/>
      <geometry><cylinder radius="0.013" length="0.035"/></geometry><material name="dark"/>
    </visual>
    <collision>
      <origin xyz="0 0 0" rpy="1.57079633 0 0"/>
      <geometry><cylinder radius="0.032" length="0.062"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 -0.0925"/>
      <geometry><cylinder radius="0.024" length="0.145"/></geometry>
    </collision>
  </link>

  <joint name="right_wrist_yaw" type="revolute">
    <parent link="right_forearm"/><child link="right_wrist_yaw_link"/>
    <origin xyz="0 0 -0.2"/><axis xyz="0 0 1"/>
    <limit lower="-1.9199" upper="1.9199" velocity="20" effort="8"/>
  </joint>
  <link name="right_wrist_yaw_link">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.1"/>
      <inertia ixx="2.5e-05" ixy="0" ixz="0" iyy="2.5e-05" iyz="0" izz="2.5e-05"/>
    </inertial>
  </link>

  <joint name="right_wrist_pitch" type="revolute">
    <parent link="right_wrist_yaw_link"/><child link="right_wrist_pitch_link"/>
    <origin xyz="0 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-0.8727" upper="0.8727" velocity="20" effort="8"/>
  </joint>
  <link name="right_wrist_pitch_link">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.1"/>
      <inertia ixx="2.5e-05" ixy="0" ixz="0" iyy="2.5e-05" iyz="0" izz="2.5e-05"/>
    </inertial>
  </link>

  <joint name="right_wrist_roll" type="revolute">
    <parent link="right_wrist_pitch_link"/><child link="right_hand"/>
    <origin xyz="0 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-1.3963" upper="1.3963" velocity="20" effort="8"/>
  </joint>
  <link name="right_hand">
    <inertial>
      <origin xyz="0 0 -0.0508"/><mass value="0.3"/>
      <inertia ixx="0.000472" ixy="0" ixz="0" iyy="0.000531" iyz="0" izz="9.1e-05"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.022"/></geometry><material name="right"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.068"/>
      <geometry><box size="0.06 0.022 0.1"/></geometry><material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0.039 0 -0.05"/>
      <geometry><box size="0.018 0.018 0.045"/></geometry><material name="dark"/>
    </visual>
    <collision>
      <origin xyz="0 0 0"/>
      <geometry><sphere radius="0.022"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 -0.068"/>
      <geometry><box size="0.06 0.022 0.1"/></geometry>
    </collision>
  </link>
</robot>

// One sensor of a suit: an ESP32 and a BNO085 on I2C, sending over Wi-Fi or USB.
// It needs the Adafruit BNO08x library, and has not been built for a board or run on one.
#include <Adafruit_BNO08x.h>
#include <WiFi.h>
#include <WiFiUdp.h>

#include "kinemime_packet.h"

const uint8_t ID = 0;  // the pelvis
const bool OVER_WIFI = true;
const char *NETWORK = "your network";
const char *PASSWORD = "its password";
const IPAddress COMPUTER(192, 168, 1, 10);
const uint16_t PORT = 6970;
const int BUTTON_PIN = 0;
const int BATTERY_PIN = 35;  // behind a divider that halves the voltage

Adafruit_BNO08x imu;
WiFiUDP udp;
uint8_t sequence = 0;

void startReports() { imu.enableReport(SH2_ROTATION_VECTOR, 10000); }  // 100 Hz

void setup() {
  Serial.begin(921600);
  pinMode(BUTTON_PIN, INPUT_PULLUP);
  if (OVER_WIFI) {
    WiFi.begin(NETWORK, PASSWORD);
    WiFi.setSleep(false);  // power saving holds packets back
    udp.begin(PORT);
  }
  while (!imu.begin_I2C()) delay(100);
  startReports();
}

bool askedToReconnect() {
  uint8_t request[KM_REQUEST_SIZE];
  if (!OVER_WIFI || !udp.parsePacket()) return false;
  int count = udp.read(request, KM_REQUEST_SIZE);
  while (udp.available()) udp.read();
  return count == KM_REQUEST_SIZE && km_asks_reconnect(request, ID);
}

void loop() {
  if (imu.wasReset() || askedToReconnect()) startReports();

  sh2_SensorValue_t event;
  if (!imu.getSensorEvent(&event) || event.sensorId != SH2_ROTATION_VECTOR) return;
  const auto &turn = event.un.rotationVector;
  const float xyzw[4] = {turn.i, turn.j, turn.k, turn.real};
  uint8_t flags = 0;
  if ((event.status & 3) < 2) flags |= KM_DISTURBED;  // the sensor doubts its own accuracy
  if (digitalRead(BUTTON_PIN) == LOW) flags |= KM_BUTTON;

  uint8_t packet[KM_SIZE];
  km_pack(packet, ID, sequence++, micros(), xyzw, 2 * analogReadMilliVolts(BATTERY_PIN), flags);
  if (!OVER_WIFI) {
    Serial.write(packet, KM_SIZE);
  } else if (WiFi.status() == WL_CONNECTED) {
    udp.beginPacket(COMPUTER, PORT);
    udp.write(packet, KM_SIZE);
    udp.endPacket();
  }
}

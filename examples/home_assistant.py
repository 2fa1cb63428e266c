"""A battery's time left, charge and alarms in Home Assistant, which finds them by MQTT discovery.

Run `streamfit flash --library-only` on a Pico W, and copy this to it as main.py.
Run `mpremote mip install umqtt.simple`, and add network.json:
{"ssid": "...", "key": "...", "broker": {"server": "...", "user": "...", "password": "..."}}
Wiring: two equal resistors from a Li-ion cell to ground, with their middle on GP26.
An ESP32 with no PSRAM has too little heap for that: give it an image (see boards/README.md).
"""

import json
import time

import machine
import network
from umqtt.simple import MQTTClient, MQTTException  # type: ignore[import-not-found]

from streamfit.device import Monitor

REPORT_S = 10
EMPTY_VOLTS = 3.3
NODE = "streamfit_" + machine.unique_id().hex()
SENSORS = {  # each one's device class, unit and decimals
    "time_left": ("duration", "h", 1),
    "charge": ("battery", "%", 0),
    "voltage": ("voltage", "V", 2),
    "trend": (None, "V/h", 3),
}

with open("network.json") as file:
    secrets = json.load(file)
wifi = network.WLAN(network.STA_IF)
wifi.active(True)

monitor = Monitor(26, divider=2, average=16, period_ms=1000, battery="li-ion")
alarms = {
    "low": monitor.alarm(below=EMPTY_VOLTS, within_s=7200),
    "empty": monitor.alarm(below=EMPTY_VOLTS),
}
monitor.start()


def publish(client: MQTTClient, topic: str, text: str) -> None:
    # As bytes, since umqtt takes a text's length in characters.
    client.publish(topic.encode(), text.encode(), retain=True)


def describe(client: MQTTClient, platform: str, name: str, details: "dict[str, object]") -> None:
    config: dict[str, object] = {
        "name": name.replace("_", " "),
        "unique_id": NODE + "_" + name,
        "state_topic": NODE + "/" + name,
        "availability_topic": NODE + "/status",
        "device": {"identifiers": [NODE], "name": "Battery"},
    }
    config.update(details)
    publish(client, "homeassistant/%s/%s/%s/config" % (platform, NODE, name), json.dumps(config))


def announce(client: MQTTClient) -> None:
    """This comes after every connection: a broker that has restarted may have forgotten."""
    for name, (device_class, unit, decimals) in SENSORS.items():
        details: dict[str, object] = {
            "device_class": device_class,
            "unit_of_measurement": unit,
            "state_class": "measurement",
            "suggested_display_precision": decimals,
        }
        describe(client, "sensor", name, details)
    for name in alarms:
        describe(client, "binary_sensor", name, {"device_class": "battery"})
    publish(client, NODE + "/status", "online")


def hours_left() -> "float | None":
    if alarms["empty"].cannot_tell:  # the sensor is at fault, or has only just begun
        return None
    if alarms["empty"].active:
        return 0
    seconds = monitor.when_interval(EMPTY_VOLTS) and monitor.when(EMPTY_VOLTS)
    return None if seconds is None else seconds / 3600


def report(client: MQTTClient) -> None:
    """Home Assistant shows "None" as unknown."""
    status = monitor.status()
    states = {
        "time_left": hours_left(),
        "charge": status["charge"],
        "voltage": status["value"],
        "trend": 3600 * status["slope"] if status["slope_interval"] else None,
    }
    if status["value"] is None:  # the rest would be left over from before the sensor failed
        states = {name: None for name in states}
    for name, alarm in alarms.items():
        states[name] = None if alarm.cannot_tell else "ON" if alarm.active else "OFF"
    for name, state in states.items():
        publish(client, NODE + "/" + name, str(state))


def wait() -> None:
    for _ in range(10 * REPORT_S):
        monitor.poll()
        time.sleep(0.1)


while True:
    client = MQTTClient(NODE, keepalive=6 * REPORT_S, **secrets["broker"])
    client.set_last_will(NODE + "/status", "offline", retain=True)
    try:
        if not wifi.isconnected():
            wifi.connect(secrets["ssid"], secrets["key"])
            wait()
        client.connect(timeout=5)
        announce(client)
        while True:
            report(client)
            wait()
    except (OSError, IndexError, MQTTException) as error:  # IndexError: it hung up without a word
        print("No broker, so trying again:", repr(error))
        if client.sock:
            client.sock.close()
        wait()

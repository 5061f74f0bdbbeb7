import os
import sys
import time
from argparse import Namespace

from bimac.agent.home import Home
from bimac.errors import BimacError, HardwareError
from bimac.hardware.outputs import SERVO_TRAVEL_SECONDS, Outputs, Pin, refuse_taken_pin
from bimac.settings import home_folder


def main(options: Namespace) -> None:
    home = Home(home_folder())
    if home.store.is_running("daemon"):
        raise BimacError("the daemon holds the outputs; stopping it makes them safe")
    settings = home.settings.usable()
    named = [*Outputs(home.folder).recorded().items(), *settings.outputs.items()]
    pins, failed = [], False
    for name, output in {output.pin: (name, output) for name, output in named}.values():
        try:
            refuse_taken_pin(output, settings)
            pins.append(Pin(output))
            print(f"{name}\tGPIO {output.pin}\t{output.safe}")
        except HardwareError as error:
            print(f"bimac: the output {name}: {error}", file=sys.stderr)
            failed = True
    if any(pin.output.kind == "servo" for pin in pins):
        time.sleep(SERVO_TRAVEL_SECONDS)
    # A Pi's kernel leaves a pin driven when its process dies. An orderly exit would let it float.
    os._exit(failed)

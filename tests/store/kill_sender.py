"""Sends messages from forked children, killing each at a random moment. Prints those that were saved."""

import os
import random
import signal
import sys
import time

from bimac.agent.home import Home
from bimac.services import delivery
from bimac.settings import home_folder

CHANNELS = ["email", "sms_gateway", "twilio"]

home = Home(home_folder())
delivery.FIRST_RETRY_SECONDS = 0
home.store.outbox.SETTLED_ROWS = 10_000
sender = delivery.Delivery(home.store, home.settings.load())


def send(channel, body):
    address = "ana@example.com" if channel == "email" else "5550104477"
    key = home.store.outbox.add(channel, "", address, "", body, None)
    os.write(1, f"{body}\n".encode())
    sender.deliver(key)


def seconds_to_send(channel):
    start = time.monotonic()
    send(channel, f"timing-{start}")
    return time.monotonic() - start


def kill_during(seconds, work, *arguments):
    """Whether the kill came in time."""
    if not (child := os.fork()):
        work(*arguments)
        os._exit(0)
    time.sleep(seconds)
    os.kill(child, signal.SIGKILL)
    status = os.waitpid(child, 0)[1]
    assert status == 0 or os.WIFSIGNALED(status), "the sender crashed"
    return os.WIFSIGNALED(status)


rng = random.Random(0)
usual = {channel: min(seconds_to_send(channel) for _ in range(3)) for channel in CHANNELS}
kills = attempt = 0
while kills < int(sys.argv[1]):
    attempt += 1
    channel = rng.choice(CHANNELS)
    kills += kill_during(rng.uniform(0, 1.3 * usual[channel]), send, channel, f"message-{attempt}")
    if rng.random() < 0.3:  # The recovery after a restart may be cut short too.
        kill_during(rng.uniform(0, 3 * usual[channel]), sender.deliver_due)
for _ in range(2):
    sender.deliver_due()

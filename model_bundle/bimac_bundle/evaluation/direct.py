"""A request without the daemon."""

from bimac.agent.assistant import Assistant
from bimac.agent.exchange import Exchange
from bimac.skills.skill import Result


def reach_first_sound(assistant: Assistant, exchange: Exchange, words: str) -> None:
    """Nothing is confirmed, and no question is left open for the next request."""
    assistant.understand(exchange, words)
    step = assistant.act(exchange)
    reply = exchange.conclude(step) if isinstance(step, Result) else exchange.say(step.read_back)
    next(assistant.engine.voice.speak(reply, exchange.language))
    assistant.conversation.question = None

"""The saved exchanges with a language model, and what they cost."""

from pathlib import Path

from pydantic import BaseModel


class Message(BaseModel, frozen=True):
    role: str
    content: str


class Exchange(BaseModel, frozen=True):
    """One finished call. It holds neither the key nor the endpoint's address, which may embed one."""

    model: str
    messages: tuple[Message, ...]
    reply: str
    cut_off: bool
    reasoned: bool = False
    refusal: str = ""
    """Why the model or its provider declined to answer."""
    prompt_tokens: int
    completion_tokens: int
    cost: float | None


def saved_exchanges(folder: Path) -> list[Exchange]:
    return [Exchange.model_validate_json(path.read_bytes()) for path in sorted(folder.glob("*.json"))]


class Usage(BaseModel, frozen=True):
    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost: float | None = 0.0
    """In US dollars. None if a model's price is not known."""

    @classmethod
    def of(cls, exchanges: Path) -> "Usage":
        saved = saved_exchanges(exchanges)
        costs = [exchange.cost for exchange in saved if exchange.cost is not None]
        return cls(
            calls=len(saved),
            prompt_tokens=sum(exchange.prompt_tokens for exchange in saved),
            completion_tokens=sum(exchange.completion_tokens for exchange in saved),
            cost=sum(costs) if len(costs) == len(saved) else None,
        )

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens

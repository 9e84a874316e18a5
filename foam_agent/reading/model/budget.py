"""A run's limits on tokens and money."""

from collections.abc import Sequence

from foam_agent.errors import FoamAgentError
from foam_agent.reading.usage import Exchange
from foam_agent.settings import Settings

# US dollars for a million tokens of a model with no known price: what a costly hosted model takes.
ASSUMED_PROMPT_PRICE, ASSUMED_REPLY_PRICE = 15, 75


class BudgetError(FoamAgentError):
    """The run has spent the tokens or the money that it was allowed."""


def tokens_left(earlier: Sequence[Exchange], prompt_tokens: int, settings: Settings) -> int:
    """How many the next reply may take. Raises if the call must not be made."""
    used = sum(each.prompt_tokens + each.completion_tokens for each in earlier)
    if used + prompt_tokens >= settings.max_tokens:
        raise BudgetError(
            f"The next call would pass the budget of {settings.max_tokens:,} tokens "
            f"({used:,} are used). Raise FOAM_AGENT_MAX_TOKENS and resume the run."
        )
    if sum(_charge(each, settings.model_price) for each in earlier) < settings.max_cost:
        return settings.max_tokens - used - prompt_tokens
    if settings.model_price is None and any(each.cost is None for each in earlier):
        raise BudgetError(
            f"The budget of ${settings.max_cost:g} may be spent. The model's price is not known, so a "
            f"million tokens count as ${ASSUMED_PROMPT_PRICE} sent and ${ASSUMED_REPLY_PRICE} received. "
            "Set FOAM_AGENT_MODEL_PRICE (0 for your own server) or raise FOAM_AGENT_MAX_COST, "
            "and resume the run."
        )
    raise BudgetError(
        f"The budget of ${settings.max_cost:g} is spent. Raise FOAM_AGENT_MAX_COST and resume the run."
    )


def _charge(exchange: Exchange, price: float | None) -> float:
    if exchange.cost is not None:
        return exchange.cost
    sent, received = (ASSUMED_PROMPT_PRICE, ASSUMED_REPLY_PRICE) if price is None else (price, price)
    return (sent * exchange.prompt_tokens + received * exchange.completion_tokens) / 1e6

"""What a model call costs: the config's price, else the one that genai-prices ships."""

from watchbill.config.models import ModelConfig


def cost_of(
    model: ModelConfig, input_tokens: int, output_tokens: int, cache_read: int = 0, cache_write: int = 0
) -> float | None:
    """USD, or None if the price is unknown. The cache's tokens are part of the input."""
    cache_read = min(max(cache_read, 0), input_tokens)
    cache_write = min(max(cache_write, 0), input_tokens - cache_read)
    if price := model.price:
        return (
            (input_tokens - cache_read - cache_write) * price.input
            + cache_read * (price.input if price.cache_read is None else price.cache_read)
            + cache_write * (price.input if price.cache_write is None else price.cache_write)
            + output_tokens * price.output
        ) / 1e6
    if model.api == "command" or model.adapter:
        return None
    from genai_prices import Usage, calc_price

    usage = Usage(
        input_tokens=input_tokens,
        output_tokens=output_tokens,
        cache_read_tokens=cache_read,
        cache_write_tokens=cache_write,
    )
    try:
        if model.base_url:
            return float(calc_price(usage, model.model, provider_api_url=model.base_url).total_price)
        return float(calc_price(usage, model.model, provider_id=model.provider).total_price)
    except LookupError:
        return None

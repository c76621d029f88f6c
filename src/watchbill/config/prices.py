"""What a model call costs: the config's price, else the one that genai-prices ships."""

from watchbill.config.models import ModelConfig


def cost_of(model: ModelConfig, input_tokens: int, output_tokens: int) -> float | None:
    """USD, or None if the price is unknown."""
    if model.price:
        return (input_tokens * model.price.input + output_tokens * model.price.output) / 1e6
    if model.api == "command" or model.adapter:
        return None
    from genai_prices import Usage, calc_price

    usage = Usage(input_tokens=input_tokens, output_tokens=output_tokens)
    try:
        if model.base_url:
            return float(calc_price(usage, model.model, provider_api_url=model.base_url).total_price)
        return float(calc_price(usage, model.model, provider_id=model.api).total_price)
    except LookupError:
        return None

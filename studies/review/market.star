"""What a report shows of the market, beside its frozen measures."""

def prices(trial):
    return {name: [a.value.prices[name] for a in trial.find("clear")] for name in trial.facts.buyer.sellers}

# The mean of all prices counts bids that sold nothing, so it does not lead.
analysis(primary = ["profit_gain", "lowest_price"], prices = prices)

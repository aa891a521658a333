def total(prices, percent_off=0):
    cents = sum(prices)
    if not percent_off:
        return cents
    discount = cents * percent_off // 100
    return discount

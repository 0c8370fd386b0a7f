version: 2
name: A well
discount: rate
parameters: {p: 0.5, price: 5, rate: 0.1}
payoffs: {cash: 1, water: price}
uncertain: {p: "beta(5, 5)"}
utility: {-100: 0, 0: 0.6, 100: 1}
tests:
  probe:
    of: ground
    likelihood:
      water: {wet: 0.8, dry: rest}
      rock: {wet: 0.2, dry: rest}
tree:
  decision: first
  branches:
    test:
      amount: {cash: -2}
      chance: probe
      branches:
        wet:
          then: &act
            decision: act
            branches:
              leave: 0
              dig:
                amount: {cash: "-max(4 * price, sqrt(price))"}
                chance: ground
                branches:
                  water: {probability: p, yearly: [{water: 6}, {water: 8}], value: {cash: 5}}
                  rock: {probability: rest, yearly: {cash: 0}, years: 2}
        dry: {then: *act}
    go ahead: {then: *act}

"""The files of decision models and payoff tables."""

"""Options, compiled kernels, growers, pruning and ensembles."""

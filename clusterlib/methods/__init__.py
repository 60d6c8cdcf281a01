"""The clustering methods: for each family its kernels, its search and its estimators."""

"""One recipe for each kind of model: training rows and settings in, a model and findings out."""

CALL retail_seed(0.02);

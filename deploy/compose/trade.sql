-- One second of the shop's day.
CALL retail_churn(20, random());

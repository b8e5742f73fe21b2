# Replace this with your pipeline. Its variables come from the Secret `starfeed`.
name: retail

sources:
  shop:
    type: postgres
    url: ${SHOP_URL}

warehouse:
  url: ${WAREHOUSE_URL}
  schema: ${WAREHOUSE_SCHEMA:-dw}

dimensions:
  dim_date: {calendar: {}}
  dim_customer:
    select: SELECT id AS customer_id, name, segment FROM customers
    key: [customer_id]
    history: [segment]

facts:
  fact_orders:
    select: SELECT id AS order_id, customer_id, status, ordered_at FROM orders
    key: [order_id]
    at: ordered_at
    references:
      customer_key: {dimension: dim_customer, by: [customer_id]}
      order_date_key: {dimension: dim_date, by: [ordered_at]}

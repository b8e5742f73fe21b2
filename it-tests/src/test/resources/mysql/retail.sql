-- The retail workload for MariaDB: the same tables, numbers of rows and mix of changes as on PostgreSQL.
--   CALL retail_seed(1);          -- scale 1: 1,055,120 rows
--   CALL retail_churn(100000);    -- that many transactions, about 5 row changes each

CREATE TABLE departments (id int PRIMARY KEY, name varchar(100) NOT NULL);
CREATE TABLE categories (id int PRIMARY KEY, department_id int NOT NULL, name varchar(100) NOT NULL);
CREATE TABLE products (
  id int PRIMARY KEY, category_id int NOT NULL, sku varchar(40) NOT NULL, name varchar(100) NOT NULL,
  list_price decimal(10,2) NOT NULL, updated_at timestamp(6) NOT NULL);
CREATE TABLE customers (
  id int PRIMARY KEY, name varchar(100) NOT NULL, email varchar(100), country varchar(40) NOT NULL,
  segment varchar(40) NOT NULL, updated_at timestamp(6) NOT NULL);
CREATE TABLE orders (
  id bigint PRIMARY KEY, customer_id int NOT NULL, status varchar(40) NOT NULL,
  ordered_at timestamp(6) NOT NULL, shipped_on date, updated_at timestamp(6) NOT NULL);
CREATE TABLE order_lines (
  order_id bigint, line_no int, product_id int NOT NULL, quantity int NOT NULL,
  unit_price decimal(10,2) NOT NULL, discount decimal(4,3) NOT NULL,
  PRIMARY KEY (order_id, line_no));

CREATE PROCEDURE retail_seed(scale decimal(10,4))
BEGIN
  DECLARE n_products int DEFAULT 5000 * scale;
  DECLARE n_customers int DEFAULT 50000 * scale;
  DECLARE n_orders int DEFAULT 250000 * scale;
  DECLARE epoch datetime(6) DEFAULT '2025-01-01 00:00:00';
  SET rand_seed1 = 420000000, rand_seed2 = 42;
  INSERT INTO departments SELECT seq, concat('Department ', seq) FROM seq_1_to_20;
  INSERT INTO categories SELECT seq, 1 + seq % 20, concat('Category ', seq) FROM seq_1_to_100;
  INSERT INTO products
    SELECT seq, 1 + seq % 100, concat('SKU-', seq), concat('Product ', md5(seq)), round(1 + rand() * 200, 2), epoch
    FROM seq_1_to_1000000000 WHERE seq <= n_products;
  INSERT INTO customers
    SELECT seq, concat('Customer ', left(md5(seq), 12)), concat('c', seq, '@example.com'),
           elt(1 + seq % 5, 'India', 'Brazil', 'Germany', 'Japan', 'Kenya'),
           elt(1 + seq % 3, 'consumer', 'business', 'public'), epoch
    FROM seq_1_to_1000000000 WHERE seq <= n_customers;
  INSERT INTO orders
    SELECT seq, 1 + floor(rand() * n_customers), 'shipped', t, date(t) + INTERVAL 2 DAY, t
    FROM (SELECT seq, epoch + INTERVAL 700 * 86400 * seq / n_orders SECOND AS t
          FROM seq_1_to_1000000000 WHERE seq <= n_orders) o;
  INSERT INTO order_lines
    SELECT (seq + 2) DIV 3, 1 + (seq + 2) % 3, 1 + floor(rand() * n_products), 1 + floor(rand() * 5),
           round(1 + rand() * 200, 2), round(floor(rand() * 4) * 0.05, 3)
    FROM seq_1_to_1000000000 WHERE seq <= 3 * n_orders;
END;

-- Each transaction places an order of three lines and does one more thing, as a shop's day does.
CREATE PROCEDURE retail_churn(transactions int)
BEGIN
  DECLARE n_products int DEFAULT (SELECT max(id) FROM products);
  DECLARE n_customers int DEFAULT (SELECT max(id) FROM customers);
  DECLARE new_order bigint DEFAULT (SELECT max(id) FROM orders);
  DECLARE recent_order bigint;
  DECLARE some_customer, some_product int;
  DECLARE dice double;
  SET rand_seed1 = 170000000, rand_seed2 = 17;
  FOR i IN 1..transactions DO
    SET new_order = new_order + 1, recent_order = new_order - 1 - floor(rand() * 20000),
        some_customer = 1 + floor(rand() * n_customers), some_product = 1 + floor(rand() * n_products),
        dice = rand();

    START TRANSACTION;
    INSERT INTO orders VALUES (new_order, 1 + floor(rand() * n_customers), 'placed', now(6), NULL, now(6));
    INSERT INTO order_lines
      SELECT new_order, seq, 1 + floor(rand() * n_products), 1 + floor(rand() * 5),
             round(1 + rand() * 200, 2), round(floor(rand() * 4) * 0.05, 3)
      FROM seq_1_to_3;

    IF dice < 0.70 THEN
      UPDATE orders SET status = 'shipped', shipped_on = current_date, updated_at = now(6) WHERE id = recent_order;
    ELSEIF dice < 0.80 THEN
      UPDATE order_lines SET quantity = quantity + 1 WHERE order_id = recent_order AND line_no = 1;
    ELSEIF dice < 0.85 THEN
      UPDATE customers SET segment = elt(1 + i % 3, 'consumer', 'business', 'public'), updated_at = now(6)
      WHERE id = some_customer;
    ELSEIF dice < 0.90 THEN
      UPDATE customers SET email = concat('c', id, '.', i, '@example.com'), updated_at = now(6)
      WHERE id = some_customer;
    ELSEIF dice < 0.93 THEN
      SET n_customers = n_customers + 1;
      INSERT INTO customers
        VALUES (n_customers, concat('Customer ', left(md5(i), 12)), NULL, 'India', 'consumer', now(6));
    ELSEIF dice < 0.96 THEN
      UPDATE products SET list_price = list_price + 1, updated_at = now(6) WHERE id = some_product;
    ELSEIF dice < 0.9999 THEN
      DELETE FROM order_lines WHERE order_id = recent_order;
      DELETE FROM orders WHERE id = recent_order;
    ELSE
      UPDATE categories SET name = concat('Category ', id, '.', i) WHERE id = 1 + i % 100;
    END IF;
    COMMIT;
  END FOR;
END;

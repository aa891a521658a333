-- A shop. The tests hide customers.email and customers.risk, and do not list payroll.
REVOKE CREATE ON SCHEMA public FROM PUBLIC;
CREATE EXTENSION citext;
CREATE EXTENSION pg_trgm;
CREATE EXTENSION hstore;
CREATE EXTENSION unaccent;
CREATE EXTENSION fuzzystrmatch;

CREATE SCHEMA billing;
CREATE TYPE billing.method AS ENUM ('card', 'transfer', 'voucher');
CREATE TYPE order_status AS ENUM ('pending', 'paid', 'shipped', 'cancelled');
CREATE TYPE "Tier" AS ENUM ('bronze', 'silver', 'gold');
CREATE TYPE channel AS ENUM ('mail', 'sms', 'push');
CREATE TYPE risk AS ENUM ('low', 'fraud');
CREATE TYPE address AS (street text, city text, country char(2));
CREATE DOMAIN cents AS integer CHECK (VALUE >= 0);
CREATE DOMAIN sku AS citext CHECK (VALUE ~ '^[a-z]+-\d+$');

CREATE TABLE customers (
	id integer PRIMARY KEY, name text NOT NULL, nick citext, email text, risk risk, tier "Tier", channels channel[],
	home address, past_homes address[], born date, joined timestamptz, last_ip inet, token uuid, referrer integer REFERENCES customers);
CREATE TABLE products (
	id integer PRIMARY KEY, sku sku, title varchar(80), blurb text, price numeric(10, 2), weight real, tags text[], sizes integer[],
	specs jsonb, attrs hstore, search tsvector GENERATED ALWAYS AS (to_tsvector('english', title || ' ' || blurb)) STORED);
CREATE TABLE orders (
	id integer, customer_id integer REFERENCES customers, status order_status NOT NULL, total cents, placed timestamptz NOT NULL,
	delivery tstzrange, meta json, PRIMARY KEY (id, placed)) PARTITION BY RANGE (placed);
CREATE TABLE orders_2025 PARTITION OF orders FOR VALUES FROM ('2025-01-01') TO ('2026-01-01');
CREATE TABLE orders_2026 PARTITION OF orders FOR VALUES FROM ('2026-01-01') TO ('2027-01-01');
CREATE TABLE order_items (order_id integer, product_id integer REFERENCES products, quantity smallint, unit_price cents);
CREATE TABLE promotions (code text PRIMARY KEY, valid daterange, baskets int4range, discount numeric, store point, opens time, lasts interval);
CREATE TABLE payments (order_id integer, method billing.method, amount money, receipt bytea);
CREATE TABLE payroll (who text, pay integer);

INSERT INTO customers
SELECT n, (ARRAY['Zoë Müller', 'Jon Smith', 'John Smyth', 'Ida Berg'])[1 + n % 4], 'Nick' || n, n || '@example.com', 'low',
	(enum_range(NULL::"Tier"))[1 + n % 3], (enum_range(NULL::channel))[1:1 + n % 3], ('1 High St', (ARRAY['Oslo', 'Rome'])[1 + n % 2], 'NO')::address,
	ARRAY[('2 Low St', 'Bern', 'CH')::address], date '1980-01-01' + n * 400, timestamptz '2024-06-01Z' + n * interval '9 days',
	inet '192.0.2.0' + n, md5(n::text)::uuid, nullif(n / 2, 0)
FROM generate_series(1, 12) n;
INSERT INTO products
SELECT n, 'sku-' || n, (ARRAY['Red running shoes', 'Blue rain jacket', 'Café table'])[1 + n % 3], 'Light and waterproof, made for long runs', n * 9.5, n / 4.0,
	ARRAY['sale', 'line' || n % 2], ARRAY[38, 38 + n],
	jsonb_build_object('colour', 'red', 'size', jsonb_build_object('w', n), 'parts', jsonb_build_array(jsonb_build_object('name', 'sole', 'count', n)), 'uses', '["road", "trail"]'::jsonb),
	hstore(ARRAY['brand', 'b' || n % 2, 'origin', 'NO'])
FROM generate_series(1, 6) n;
INSERT INTO orders
SELECT n, 1 + n % 10, (enum_range(NULL::order_status))[1 + n % 4], n * 350, placed, tstzrange(placed, placed + interval '3 days'),
	json_build_object('source', (ARRAY['ad', 'mail'])[1 + n % 2], 'coupons', ARRAY['SPRING'])
FROM generate_series(1, 40) n, LATERAL (SELECT timestamptz '2025-09-01Z' + n * interval '130 hours') p(placed);
INSERT INTO order_items SELECT 1 + n / 2, 1 + n % 6, 1 + n % 3, 950 FROM generate_series(0, 79) n;
INSERT INTO promotions VALUES
	('SPRING', '[2026-03-01,2026-04-01)', '[1000,9000)', 0.1, '(1,2)', '09:00', '2 days'),
	('EASTER', '[2026-03-25,2026-04-10)', '[5000,)', 0.2, '(4,6)', '10:30', '36 hours');
INSERT INTO payments SELECT n, (enum_range(NULL::billing.method))[1 + n % 3], n * 3.5, sha256(n::text::bytea) FROM generate_series(1, 30) n;

CREATE VIEW customer_totals AS
SELECT c.id, c.name, c.tier, count(*) AS orders, sum(o.total) AS spent, array_agg(o.status ORDER BY o.id) AS statuses
FROM customers c JOIN orders o ON o.customer_id = c.id GROUP BY c.id;
CREATE MATERIALIZED VIEW monthly_sales AS SELECT date_trunc('month', placed)::date AS month, status, sum(total) AS revenue FROM orders GROUP BY 1, 2;

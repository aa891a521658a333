CREATE TABLE customers ( -- People who have ordered.
	id INTEGER PRIMARY KEY,
	name TEXT NOT NULL, -- first and last
	email TEXT UNIQUE COLLATE NOCASE,
	-- ISO 3166,
	-- in capitals
	country CHAR(2),
	tier TEXT /* set each year */ NOT NULL CHECK (tier IN ('free', 'Pro', 'it''s')),
	joined DATE, -- when the email was confirmed
	active BOOLEAN CHECK (active IN (0, 1)),
	referrer INTEGER REFERENCES Customers
);
CREATE TABLE products (id INTEGER PRIMARY KEY, title TEXT, category TEXT, price DECIMAL(10, 2), cost REAL, attrs JSON, tags TEXT);
CREATE TABLE orders (
	id INTEGER PRIMARY KEY,
	customer_id INTEGER NOT NULL REFERENCES customers (ID),
	status TEXT,
	placed TIMESTAMP,
	shipped TIMESTAMP,
	card TEXT,
	"group" TEXT CHECK ("group" IN ('a') OR "group" IS NULL),
	CONSTRAINT known CHECK ([Status] IN ('open', 'paid', 'refunded')) -- see the manual
);
CREATE TABLE items (
	order_id INTEGER REFERENCES orders,
	line INTEGER,
	product_id INTEGER REFERENCES products,
	quantity INTEGER,
	cents INTEGER,
	total INTEGER AS (quantity * cents),
	PRIMARY KEY (order_id, line)
) WITHOUT ROWID;
CREATE TABLE returns (line, order_id, reason REFERENCES absent (id), FOREIGN KEY (order_id, line) REFERENCES items);
CREATE VIEW order_totals /* One row an order. */ AS
	SELECT o.id, o.customer_id, o.status, o.placed, sum(i.total) AS cents FROM orders o JOIN items i ON i.order_id = o.id GROUP BY o.id;
CREATE VIRTUAL TABLE reviews USING fts5(title, body, product_id UNINDEXED);

INSERT INTO customers VALUES
	(1, 'Ann Lee', 'ann@mail.example', 'DE', 'Pro', '2025-01-15', 1, NULL),
	(2, 'Bob O''Neil', 'bob@mail.example', 'US', 'free', '2025-06-01', 1, 1),
	(3, 'Chie Sato', NULL, NULL, 'free', '2026-02-28', 0, 2);
INSERT INTO products VALUES
	(1, 'Green tea', 'tea', 4.5, 2, '{"origin":"JP","grams":100,"sizes":[50,100],"maker":{"name":"Uji"}}', '["organic","loose"]'),
	(2, 'Iron pot', 'ware', 39, 20, '{"origin":"CN","grams":900,"sizes":[]}', '["gift"]'),
	(3, 'Black tea', 'tea', 3.25, 1, '{}', '["organic"]');
INSERT INTO orders VALUES
	(1, 1, 'paid', '2026-01-05 09:30:00', '2026-01-07 10:00:00', '4111', 'a'),
	(2, 1, 'refunded', '2026-02-14 18:00:00', NULL, '4111', NULL),
	(3, 2, 'paid', '2026-02-20 07:15:00', '2026-02-21 12:00:00', '5500', NULL),
	(4, 2, 'open', '2026-03-01 23:59:59', NULL, NULL, 'a');
INSERT INTO items VALUES (1, 1, 1, 2, 450), (1, 2, 2, 1, 3900), (2, 1, 1, 1, 450), (3, 1, 1, 4, 425), (4, 1, 2, 1, 3900);
INSERT INTO returns VALUES (1, 2, 'stale');
INSERT INTO reviews VALUES ('Lovely', 'Fresh and grassy tea', 1), ('Heavy', 'The pot keeps tea warm', 2);

-- Queries of shop.sql, one on each line, as a model writes them for an analyst. A model wrote these.

-- A first look
SELECT * FROM customers LIMIT 5;
SELECT c.*, o.total FROM customers c JOIN orders o ON o.customer_id = c.id ORDER BY o.id LIMIT 3;
SELECT 'orders' AS name, count(*) FROM orders UNION ALL SELECT 'products', count(*) FROM products;
SELECT min(placed), max(placed), count(DISTINCT customer_id) FROM orders;
SELECT count(*) FROM orders_2026;
SELECT * FROM customer_totals ORDER BY spent DESC NULLS LAST FETCH FIRST 3 ROWS WITH TIES;
SELECT month, sum(revenue) FROM monthly_sales WHERE status <> 'cancelled' GROUP BY month ORDER BY month;
SELECT pg_size_pretty(sum(pg_column_size(specs))) FROM products;

-- Enums and domains
SELECT count(*) FROM orders WHERE status = 'paid'::order_status;
SELECT count(*) FROM orders WHERE status >= CAST('paid' AS public.order_status);
SELECT count(*) FROM orders WHERE status = ANY (ARRAY['paid', 'shipped']::order_status[]);
SELECT count(*) FROM orders WHERE status <> ALL ('{pending,cancelled}'::public.order_status[]);
SELECT count(*) FROM orders WHERE status = order_status 'paid';
SELECT unnest(enum_range(NULL::order_status));
SELECT s.s, count(o.id) FROM unnest(enum_range(NULL::order_status)) s LEFT JOIN orders o ON o.status = s.s GROUP BY 1 ORDER BY 1;
SELECT enum_first(status), enum_last(status), enum_range('paid', status) FROM orders ORDER BY id LIMIT 2;
SELECT name FROM customers WHERE tier > 'bronze'::"Tier" ORDER BY id;
SELECT array_position(enum_range(NULL::"Tier"), tier) AS level, count(*) FROM customers GROUP BY level ORDER BY level;
SELECT count(*) FROM customers WHERE channels @> ARRAY['sms'::channel];
SELECT count(*) FROM customers WHERE channels && '{push}'::channel[] OR 'mail' = ANY (channels);
SELECT sum(amount) FROM payments WHERE method = 'card'::billing.method;
SELECT m.m, count(p.order_id) FROM unnest(enum_range(NULL::method)) m LEFT JOIN payments p ON p.method = m GROUP BY 1 ORDER BY 1;
SELECT id FROM orders WHERE total > 5000::cents ORDER BY id;
SELECT id FROM products WHERE sku = 'SKU-2'::sku OR sku = ANY ('{sku-3}'::sku[]) ORDER BY id;
SELECT initcap(status::text), round(100.0 * count(*) / sum(count(*)) OVER (), 1) FROM orders GROUP BY status ORDER BY status;
SELECT v.status, v.weight * count(*) FROM (VALUES ('paid'::order_status, 2), ('shipped', 3)) v(status, weight) JOIN orders USING (status) GROUP BY 1, v.weight ORDER BY 1;
SELECT mode() WITHIN GROUP (ORDER BY status), max(status) FROM orders;

-- Composite types
SELECT (home).city, count(*) FROM customers GROUP BY 1 ORDER BY 1;
SELECT c.name FROM customers c WHERE (c.home).country = 'NO' ORDER BY c.id;
SELECT id, (home).* FROM customers ORDER BY id;
SELECT city FROM (SELECT id, (home).* FROM customers) h ORDER BY id;
SELECT past_homes[1].city, (past_homes[1]).street FROM customers ORDER BY id;
SELECT h.city, count(*) FROM customers c, unnest(c.past_homes) h GROUP BY h.city;
SELECT DISTINCT (unnest(past_homes)).city FROM customers;
WITH homes AS (SELECT id, home FROM customers) SELECT (home).street FROM homes ORDER BY id;
SELECT count(*) FROM customers WHERE home = ROW('1 High St', 'Oslo', 'NO')::address;
SELECT ('(a,Oslo,NO)'::address).city;
SELECT a.city FROM jsonb_populate_record(NULL::address, '{"city": "Oslo"}') a;
SELECT (coalesce(home, past_homes[1])).city FROM customers ORDER BY id;

-- Arrays
SELECT tag, count(*) FROM products, unnest(tags) AS tag GROUP BY tag ORDER BY 2 DESC, 1;
SELECT t.t FROM products p CROSS JOIN LATERAL unnest(p.tags) t ORDER BY 1;
SELECT unnest, unnest.unnest FROM products, unnest(sizes) ORDER BY 1;
SELECT u.u, u.ordinality FROM products, unnest(tags) WITH ORDINALITY u WHERE id = 1;
SELECT t.tag, t.n FROM products, unnest(tags) WITH ORDINALITY AS t(tag, n) WHERE id = 1;
SELECT * FROM customers c, unnest(c.channels) ch ORDER BY c.id, ch;
SELECT w.w FROM products, unnest(string_to_array(lower(title), ' ')) w ORDER BY 1;
SELECT w.w FROM products, unnest(regexp_split_to_array(blurb, '\W+')) w ORDER BY 1 LIMIT 5;
SELECT n.n FROM unnest(ARRAY[1, 2, 3]) n;
SELECT d.d FROM unnest('{2026-01-01,2026-02-01}'::date[]) d;
SELECT x.x FROM unnest((SELECT array_agg(id ORDER BY id) FROM products)) x;
SELECT x.x FROM unnest(ARRAY(SELECT title FROM products ORDER BY id)) x;
WITH baskets AS (SELECT order_id, array_agg(product_id ORDER BY product_id) AS ids FROM order_items GROUP BY 1) SELECT p.p, count(*) FROM baskets, unnest(ids) p GROUP BY 1 ORDER BY 1;
WITH b(id, items) AS (SELECT id, tags || ARRAY['x'] FROM products) SELECT i.i FROM b, unnest(items[1:2]) i ORDER BY 1;
SELECT t.t FROM products, unnest(coalesce(nullif(tags, '{}'), ARRAY['none'])) t ORDER BY 1;
SELECT s.s FROM customer_totals, unnest(statuses) s WHERE id = 2;
SELECT * FROM products p, unnest(p.tags, p.sizes) AS u(tag, size) WHERE p.id = 1;
SELECT h.city FROM unnest((SELECT array_agg(home ORDER BY id) FROM customers)) h;
SELECT id, cardinality(tags), array_length(sizes, 1), tags[1], array_to_string(tags, ', '), array_remove(tags, 'sale') FROM products ORDER BY id;
SELECT a.id, b.id, ARRAY(SELECT unnest(a.tags) INTERSECT SELECT unnest(b.tags) ORDER BY 1) FROM products a JOIN products b ON a.id < b.id AND a.tags && b.tags ORDER BY 1, 2;
SELECT i.i, tags[i] FROM products, generate_subscripts(tags, 1) i WHERE id = 1;
SELECT (array_agg(id ORDER BY placed DESC))[1] FROM orders GROUP BY customer_id ORDER BY 1;
SELECT id FROM products WHERE EXISTS (SELECT 1 FROM unnest(tags) t WHERE t ILIKE 'line1%') ORDER BY id;
SELECT id, (SELECT sum(s) FROM unnest(sizes) s) FROM products ORDER BY id;
SELECT (SELECT count(*) FROM unnest(channels) email) FROM customers ORDER BY id;

-- JSON
SELECT specs->>'colour', (specs->'size'->>'w')::int, specs #>> '{parts,0,name}' FROM products ORDER BY id;
SELECT specs['size']['w'] FROM products ORDER BY id;
SELECT count(*) FROM products WHERE specs @> '{"colour": "red"}' AND specs ? 'size' AND specs ?| ARRAY['uses'] AND specs @? '$.parts[*]';
SELECT k, count(*) FROM products, jsonb_object_keys(specs) k GROUP BY k ORDER BY k;
SELECT e.key, jsonb_typeof(e.value) FROM products, jsonb_each(specs) e WHERE id = 1;
SELECT part->>'name', sum((part->>'count')::int) FROM products, jsonb_array_elements(specs->'parts') AS part GROUP BY 1;
SELECT u.value, u.ordinality FROM products, jsonb_array_elements_text(specs->'uses') WITH ORDINALITY u WHERE id = 1;
SELECT p.name, p.count FROM products, jsonb_to_recordset(specs->'parts') AS p(name text, count int) ORDER BY 2;
SELECT q.q FROM products, jsonb_path_query(specs, '$.parts[*] ? (@.count > $n)', '{"n": 3}') q;
SELECT meta->>'source' AS source, avg(total)::numeric(10, 2) FROM orders GROUP BY source ORDER BY source;
SELECT c.value FROM orders, json_array_elements_text(meta->'coupons') c LIMIT 1;
SELECT jsonb_agg(jsonb_build_object('id', id, 'title', title) ORDER BY id) FROM products;
SELECT jsonb_object_agg(status, n) FROM (SELECT status, count(*) n FROM orders GROUP BY 1) s;
SELECT json_agg(t) FROM (SELECT id, name FROM customers ORDER BY id LIMIT 2) t;
SELECT to_jsonb(c) - 'home' FROM customers c ORDER BY id LIMIT 1;
SELECT jsonb_pretty(jsonb_strip_nulls(specs #- '{size}') || '{"new": true}') FROM products WHERE id = 1;
SELECT (jsonb_each_text(specs)).* FROM products WHERE id = 1;
SELECT key FROM (SELECT (jsonb_each_text(specs)).* FROM products WHERE id = 1) e;
SELECT (e).key FROM (SELECT jsonb_each(specs) AS e FROM products WHERE id = 1) s;

-- Ranges and time
SELECT code FROM promotions WHERE valid @> date '2026-03-28' ORDER BY code;
SELECT a.code, a.valid * b.valid FROM promotions a JOIN promotions b ON a.code < b.code AND a.valid && b.valid;
SELECT code, upper(valid) - lower(valid), upper_inf(baskets), isempty(valid) FROM promotions ORDER BY code;
SELECT r.r FROM unnest((SELECT range_agg(valid) FROM promotions)) r;
SELECT datemultirange(daterange('2026-01-01', '2027-01-01')) - range_agg(valid) FROM promotions;
SELECT p.code, count(*) FROM orders o JOIN promotions p ON o.total::int <@ p.baskets GROUP BY 1 ORDER BY 1;
SELECT avg(upper(delivery) - lower(delivery)) FROM orders WHERE delivery && tstzrange('2026-01-01', NULL, '[)');
SELECT d::date, count(o.id) FROM generate_series(date '2026-01-01', date '2026-01-10', interval '1 day') d LEFT JOIN orders o ON o.placed::date = d::date GROUP BY 1 ORDER BY 1;
SELECT to_char(placed AT TIME ZONE 'Europe/Oslo', 'IYYY-IW'), count(*) FROM orders GROUP BY 1 ORDER BY 1;
SELECT extract(isodow FROM placed) AS day, date_part('hour', placed), count(*) FROM orders GROUP BY 1, 2 ORDER BY 1, 2;
SELECT date_bin('14 days', placed, timestamptz '2025-01-06Z'), sum(total) FROM orders GROUP BY 1 ORDER BY 1;
SELECT extract(year FROM age(date '2026-06-01', born))::int / 10 * 10 AS decade, count(*) FROM customers GROUP BY 1 ORDER BY 1;
SELECT count(*) >= 0 FROM orders WHERE placed >= date_trunc('quarter', current_date) - interval '3 months' AND placed < now();
SELECT opens + lasts, extract(epoch FROM lasts) / 3600, justify_hours(lasts) FROM promotions ORDER BY code;
SELECT count(*) FROM orders WHERE (placed, interval '1 day') OVERLAPS (timestamptz '2026-01-01Z', timestamptz '2026-02-01Z');
SELECT make_date(2026, m, 1), to_date('2026-' || m, 'YYYY-MM') FROM generate_series(1, 3) AS m;

-- Full-text search
SELECT id FROM products WHERE search @@ to_tsquery('english', 'run:* & !jacket') ORDER BY id;
SELECT id, ts_rank(search, query) FROM products, websearch_to_tsquery('english', '"running shoes" or table') query WHERE search @@ query ORDER BY 2 DESC, 1;
SELECT id, ts_rank_cd(p.search, q.q, 32) FROM products p CROSS JOIN plainto_tsquery('english'::regconfig, 'long runs') AS q ORDER BY id;
SELECT ts_headline('english', blurb, phraseto_tsquery('english', 'long run'), 'StartSel=*, StopSel=*') FROM products WHERE id = 1;
SELECT ts_rank('{0.1,0.2,0.4,1}', setweight(to_tsvector('english', title), 'A') || setweight(to_tsvector('simple', blurb), 'B'), 'shoe'::tsquery) FROM products ORDER BY id;
SELECT w.lexeme, count(*) FROM products, unnest(search) w GROUP BY 1 ORDER BY 2 DESC, 1;
SELECT lexeme, cardinality(positions) FROM unnest(to_tsvector('english', 'a run runs'));
SELECT w.w FROM products, unnest(tsvector_to_array(strip(search))) w WHERE id = 1;
SELECT tsquery_phrase('red', 'shoe', 2), numnode('a & b'::tsquery), querytree('a & !b'), !! 'a'::tsquery && 'b', 'a'::tsquery <-> 'b', 'a & b'::tsquery @> 'a';
SELECT id FROM products WHERE jsonb_to_tsvector('english', specs, '["string"]') @@ 'trail' AND array_to_tsvector(tags) @@ 'sale' ORDER BY id;
SELECT length(ts_delete(search, 'run')), ts_filter(search, '{a}'), ts_lexize('english_stem', 'running') FROM products WHERE id = 1;
SELECT id FROM products WHERE to_tsvector('pg_catalog.english', unaccent(title)) @@ to_tsquery('cafe') ORDER BY id;

-- Extensions
SELECT id FROM customers WHERE nick = 'NICK3' OR nick LIKE 'nick1%' ORDER BY nick;
SELECT count(*) FROM products WHERE title::citext = 'RED RUNNING SHOES' OR title = 'café TABLE'::public.citext;
SELECT max(nick), min(split_part(nick, 'K', 2)) FROM customers;
SELECT name, similarity(name, 'Jon Smyth') AS score FROM customers WHERE name % 'Jon Smyth' ORDER BY score DESC, id;
SELECT title FROM products ORDER BY title <-> 'runing shoos', id LIMIT 2;
SELECT word_similarity('shoe', title), strict_word_similarity('shoe', title), 'shoe' <<-> title FROM products WHERE 'shoes' <% title OR title %>> 'rain' ORDER BY id;
SELECT g.g FROM unnest(show_trgm('cat')) g;
SELECT public.similarity('a', 'ab'), 'abc' OPERATOR(public.%) 'abd';
SELECT attrs -> 'brand', count(*) FROM products WHERE attrs ? 'origin' AND attrs @> 'origin=>NO'::hstore GROUP BY 1 ORDER BY 1;
SELECT e.key, e.value FROM products, each(attrs) e WHERE id = 1;
SELECT (each(attrs)).key, akeys(attrs), avals(attrs), attrs['brand'] FROM products WHERE id = 1;
SELECT k.k FROM products, skeys(attrs) k WHERE id = 1;
SELECT hstore_to_jsonb(slice(attrs, ARRAY['brand']) || hstore('a', 'b')), exist(attrs, 'x'), defined(attrs, 'brand'), delete(attrs, 'brand'), %% attrs FROM products WHERE id = 1;
SELECT DISTINCT name FROM customers WHERE unaccent(name) ILIKE unaccent('%zoe mul%');
SELECT a.id, b.id FROM customers a JOIN customers b ON a.id < b.id AND levenshtein(a.name, b.name) BETWEEN 1 AND 2 ORDER BY 1, 2;
SELECT soundex(name), metaphone('Smith', 4), dmetaphone('Smyth'), difference(name, 'John') FROM customers WHERE id = 1;

-- Analysis
WITH m AS (SELECT date_trunc('month', placed) AS month, sum(total) AS revenue FROM orders GROUP BY 1) SELECT month, revenue::numeric / nullif(lag(revenue) OVER (ORDER BY month), 0) - 1 FROM m ORDER BY month;
SELECT id, avg(total) OVER (ORDER BY placed RANGE BETWEEN interval '30 days' PRECEDING AND CURRENT ROW) FROM orders ORDER BY id;
SELECT DISTINCT ON (customer_id) customer_id, id, status FROM orders ORDER BY customer_id, placed DESC;
SELECT * FROM (SELECT customer_id, total, row_number() OVER (PARTITION BY customer_id ORDER BY total DESC) AS rank FROM orders) ranked WHERE ranked.rank <= 2 ORDER BY 1, 3;
SELECT id, ntile(5) OVER (ORDER BY spent), percent_rank() OVER (ORDER BY spent) FROM customer_totals ORDER BY id;
SELECT percentile_cont(ARRAY[0.5, 0.9]) WITHIN GROUP (ORDER BY total), stddev(total), corr(total, id), rank(700) WITHIN GROUP (ORDER BY total) FROM orders;
SELECT p.p FROM unnest((SELECT percentile_disc(ARRAY[0.25, 0.75]) WITHIN GROUP (ORDER BY total) FROM orders)) p;
SELECT c.tier, o.status, grouping(c.tier, o.status), sum(o.total) FROM orders o JOIN customers c ON c.id = o.customer_id GROUP BY CUBE (c.tier, o.status) ORDER BY 1, 2;
SELECT count(*) FILTER (WHERE status = 'cancelled')::float / count(*), bool_or(total > 9000), sum((status = 'paid')::int) FROM orders;
SELECT width_bucket(price, 0, 60, 3), repeat('#', count(*)::int) FROM products GROUP BY 1 ORDER BY 1;
WITH firsts AS (SELECT customer_id, date_trunc('month', min(placed)) cohort FROM orders GROUP BY 1) SELECT cohort, extract(month FROM age(date_trunc('month', placed), cohort)) n, count(DISTINCT customer_id) FROM orders JOIN firsts USING (customer_id) GROUP BY 1, 2 ORDER BY 1, 2;
WITH RECURSIVE chain AS (SELECT id, ARRAY[id] AS path FROM customers WHERE referrer IS NULL UNION ALL SELECT c.id, path || c.id FROM customers c JOIN chain ON c.referrer = chain.id) SELECT id, step.step FROM chain, unnest(path) step ORDER BY 1, 2;
SELECT a.product_id, b.product_id, count(*) FROM order_items a JOIN order_items b ON a.order_id = b.order_id AND a.product_id < b.product_id GROUP BY 1, 2 HAVING count(*) > 1 ORDER BY 1, 2;
SELECT c.name FROM customers c WHERE NOT EXISTS (SELECT * FROM orders o WHERE o.customer_id = c.id) ORDER BY c.id;
SELECT c.id, last.placed FROM customers c LEFT JOIN LATERAL (SELECT * FROM orders WHERE customer_id = c.id ORDER BY placed DESC LIMIT 1) last ON true ORDER BY 1;
SELECT c.*, count(o.id) FROM customers c LEFT JOIN orders o ON o.customer_id = c.id GROUP BY c.id ORDER BY c.id;
SELECT x.n FROM products, LATERAL round(price * 1.25, 2) AS x(n) ORDER BY 1;
SELECT gross.gross, label.label FROM products, round(price * 1.25, 2) gross, coalesce(title, 'none') label ORDER BY 1;
SELECT to_char(sum(amount)::numeric, 'FM999G990D00'), format('%s of %s', count(*), 30), cash_words(min(amount)) FROM payments;
SELECT encode(receipt, 'hex'), octet_length(receipt), abs(hashtext(order_id::text)) % 10 FROM payments ORDER BY order_id LIMIT 1;
SELECT network(set_masklen(last_ip, 24)), count(*) FROM customers WHERE last_ip <<= '192.0.2.0/24' GROUP BY 1;
SELECT code, store <-> point(0, 0), store <@ circle '<(0,0),3>', store[0], store ~= point(1, 2) FROM promotions ORDER BY code;
SELECT left(token::text, 8), substring(name FROM '^\w+'), (regexp_match(name, '(\w+) (\w+)'))[2], name COLLATE "C" FROM customers ORDER BY id;
SELECT m.m[1] FROM products, regexp_matches(title, '\w+', 'g') m WHERE id = 1;
SELECT count(*) FROM orders TABLESAMPLE BERNOULLI (100) WHERE (customer_id, status) IN ((2, 'paid'), (3, 'shipped'));
SELECT round(avg(weight)::numeric, 2), trunc(sum(price * weight)::numeric), greatest(min(price), 0), 'a'::"char", 'b'::name FROM products;

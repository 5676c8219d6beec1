-- An ended match's events become a string of bits. Postgres spent more on compressing and sending
-- arrays, an element at a time, than on all the rest of storing or serving a replay.

-- Running servers lock `receipts` before `sealed_logs`, so this does too.
CREATE TABLE packed_logs (
    match_id uuid PRIMARY KEY REFERENCES receipts ON DELETE CASCADE,
    event_count integer NOT NULL,
    -- The bits that each of an event's four numbers takes.
    widths smallint[] NOT NULL,
    -- Per event, high bits first: the ticks since the event before; its seat; how far `seq` rose
    -- since that seat's event before; and its line in `inputs`, from 0.
    events bytea NOT NULL,
    -- Each distinct input once, in RFC 8785 form.
    inputs text NOT NULL,
    checkpoint_ticks integer[] NOT NULL,
    checkpoints bytea[] NOT NULL
);

ALTER TABLE packed_logs ALTER events SET STORAGE EXTERNAL, ALTER widths SET STATISTICS 0,
    ALTER events SET STATISTICS 0, ALTER inputs SET STATISTICS 0,
    ALTER checkpoint_ticks SET STATISTICS 0, ALTER checkpoints SET STATISTICS 0;

CREATE TRIGGER immutable BEFORE UPDATE ON packed_logs EXECUTE FUNCTION refuse_update();

-- Its rows stay as they are until they expire: rewriting them could take hours.
ALTER TABLE sealed_logs RENAME TO array_logs;

-- One of the four numbers, counted from 1, of every event.
CREATE FUNCTION unpacked(_log packed_logs, _number integer) RETURNS bigint[]
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    bits varbit := ('x' || encode(_log.events, 'hex'))::varbit;
    width integer := _log.widths[_number];
    skipped integer := (SELECT sum(w) FROM unnest(_log.widths[:_number]) w) - width;
    stride integer := (SELECT sum(w) FROM unnest(_log.widths) w);
BEGIN
    RETURN ARRAY(
        SELECT (substring(bits FROM place * stride + skipped + 1 FOR width)::bit(64) >> (64 - width))::bigint
        FROM generate_series(0, _log.event_count - 1) place
    );
END $$;

-- Every ended match's log, as arrays. With a join in either half, a query that joins the view, as
-- running servers' do, would unpack every log.
CREATE VIEW sealed_logs AS
TABLE array_logs
UNION ALL
SELECT match_id, unpacked(log, 1)::integer[], unpacked(log, 2)::smallint[], unpacked(log, 3),
    unpacked(log, 4)::integer[], string_to_array(inputs, E'\n'), checkpoint_ticks, checkpoints
FROM packed_logs log;

-- For servers that are still running during the upgrade.
CREATE RULE as_arrays AS ON INSERT TO sealed_logs DO INSTEAD INSERT INTO array_logs VALUES (NEW.*);

-- A row per committed event, the same before and after its match is sealed.
CREATE OR REPLACE VIEW match_events AS
SELECT match_id, (event->>0)::integer AS tick, (event->>1)::smallint AS seat,
    (event->>2)::bigint AS seq, event->3 AS input
FROM live_log, jsonb_array_elements(events::jsonb) AS event
UNION ALL
SELECT match_id, tick, seat, seq, input
FROM sealed_logs, LATERAL (
    SELECT (sum(tick_gap) OVER (ORDER BY place))::integer AS tick, seat,
        (sum(seq_gap) OVER (PARTITION BY seat ORDER BY place))::bigint AS seq, input::jsonb
    FROM unnest(tick_gaps, seats, seq_gaps, input_indexes)
        WITH ORDINALITY AS event (tick_gap, seat, seq_gap, input_index, place)
    JOIN unnest(inputs) WITH ORDINALITY AS known (input, number) ON number = input_index + 1
) AS event;

CREATE FUNCTION repacked_log(_match uuid) RETURNS SETOF packed_logs LANGUAGE plpgsql STABLE ROWS 1 AS $$
BEGIN
    RETURN QUERY SELECT match_id, cardinality(seats), '{32, 16, 64, 32}'::smallint[], (
        SELECT coalesce(string_agg(int4send(a) || int2send(b) || int8send(c) || int4send(d), ''), '')
        FROM unnest(tick_gaps, seats, seq_gaps, input_indexes) AS event (a, b, c, d)
    ), array_to_string(inputs, E'\n'), checkpoint_ticks, checkpoints
    FROM array_logs WHERE match_id = _match;
END $$;

-- An ended match's log, packed.
CREATE FUNCTION sealed_log(_match uuid) RETURNS SETOF packed_logs LANGUAGE sql STABLE AS $$
    SELECT * FROM packed_logs WHERE match_id = _match
    UNION ALL
    SELECT * FROM repacked_log(_match)
    LIMIT 1
$$;

-- Ends a match with the record that was made from it, unless it has changed since it was read.
CREATE FUNCTION end_match(
    _match uuid, _epoch integer, _tick integer, _shut_out_at float8, _seated json,
    _expires_at timestamptz, _document json, _log packed_logs, _room uuid, _status room_status
) RETURNS TABLE (version bigint, document json) LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM live_matches
    WHERE match_id = _match AND epoch = _epoch AND tick = _tick
        AND date_part('epoch', shut_out_at) = _shut_out_at;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    DELETE FROM match_log WHERE match_id = _match;
    IF _seated IS NOT NULL THEN
        PERFORM seat_players(_match, _seated);
    END IF;
    INSERT INTO receipts VALUES (_match, _expires_at, _document);
    INSERT INTO packed_logs VALUES (_log.*);
    -- An arena goes on to its next round.
    IF _match = _room THEN
        PERFORM end_room(_room, _status);
    END IF;
    RETURN QUERY SELECT r.version, _document FROM rooms r WHERE id = _room;
END $$;

-- A role that could serve or back up before must still, whoever runs this.
DO $$
DECLARE
    held record;
BEGIN
    FOR held IN
        SELECT privilege_type, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END AS holder
        FROM pg_class, aclexplode(coalesce(relacl, acldefault('r', relowner)))
        WHERE oid = 'array_logs'::regclass
    LOOP
        EXECUTE format('GRANT %s ON packed_logs, sealed_logs TO %s', held.privilege_type, held.holder);
    END LOOP;
END $$;

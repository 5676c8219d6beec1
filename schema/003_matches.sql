-- The event store: matches, their logs, and the receipts that end them. All is keyed by match.

CREATE TABLE matches (
    -- A duel's match has its room's id.
    id uuid PRIMARY KEY,
    room_id uuid NOT NULL REFERENCES rooms,
    round integer NOT NULL DEFAULT 1,
    game text NOT NULL,
    rules_hash text NOT NULL REFERENCES rules_modules,
    setup json NOT NULL,
    initial json NOT NULL,
    started_at timestamptz NOT NULL DEFAULT now()
);

CREATE UNIQUE INDEX matches_by_room ON matches (room_id, round);

CREATE TABLE match_players (
    match_id uuid NOT NULL REFERENCES matches ON DELETE CASCADE,
    guest_id uuid NOT NULL REFERENCES guests,
    -- When the player was seated. It orders their history.
    started_at timestamptz NOT NULL DEFAULT now(),
    seat smallint NOT NULL,
    name text NOT NULL,
    -- The guest had an earlier seat in this match.
    rejoined boolean NOT NULL DEFAULT false,
    PRIMARY KEY (match_id, seat)
);

CREATE INDEX history ON match_players (guest_id, started_at, match_id);

-- A server process. It counts as dead once its lease has lapsed.
CREATE TABLE nodes (
    id uuid PRIMARY KEY,
    lease_until timestamptz NOT NULL
);

-- The fence. A match can be written only while it has a row here, by a writer who knows its epoch
-- and tick. Each append rewrites the row, so its pages keep room for the new version.
CREATE TABLE live_matches (
    match_id uuid PRIMARY KEY REFERENCES matches,
    -- Null until a node takes the match's first socket.
    owner uuid,
    epoch integer NOT NULL DEFAULT 0,
    -- How far the log reaches.
    tick integer NOT NULL DEFAULT 0,
    connect_by timestamptz NOT NULL DEFAULT now() + interval '15 seconds',
    absences json NOT NULL DEFAULT '[]',
    -- The operator wants the match ended.
    closing boolean NOT NULL DEFAULT false
) WITH (fillfactor = 40);

-- A live match's log: a checkpoint, and the events that lead to it from the row before. It has no
-- foreign key, which would cost more than the insert; the fence does that work.
CREATE TABLE match_log (
    match_id uuid NOT NULL,
    tick integer NOT NULL,
    checkpoint bytea NOT NULL,
    -- [[tick, seat, seq, input], ...]
    events json NOT NULL,
    PRIMARY KEY (match_id, tick)
) WITH (autovacuum_vacuum_scale_factor = 0.1, vacuum_truncate = false);

-- The public half of every key that has signed a receipt, kept for good.
CREATE TABLE signing_keys (
    public_key text PRIMARY KEY CHECK (public_key ~ '^[0-9a-f]{64}$')
);

-- The primary key is what gives a match exactly one result.
CREATE TABLE receipts (
    match_id uuid PRIMARY KEY REFERENCES matches ON DELETE CASCADE,
    expires_at timestamptz NOT NULL,
    -- The signed `match` object, as it is served.
    document json NOT NULL
);

CREATE INDEX receipts_by_expiry ON receipts (expires_at);

-- An ended match's log, by column. Gaps repeat where running totals do not, so they compress.
CREATE TABLE sealed_logs (
    match_id uuid PRIMARY KEY REFERENCES receipts ON DELETE CASCADE,
    -- Per event: ticks since the event before.
    tick_gaps integer[] NOT NULL,
    seats smallint[] NOT NULL,
    -- Per event: how far `seq` rose since the same seat's event before.
    seq_gaps bigint[] NOT NULL,
    -- Per event: its place in `inputs`, from 0.
    input_indexes integer[] NOT NULL,
    -- Each distinct input once, in RFC 8785 form.
    inputs text[] NOT NULL,
    checkpoint_ticks integer[] NOT NULL,
    checkpoints bytea[] NOT NULL
);

CREATE TABLE feedback (
    match_id uuid NOT NULL REFERENCES receipts ON DELETE CASCADE,
    seat smallint NOT NULL,
    text text NOT NULL,
    social boolean NOT NULL,
    written_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (match_id, seat)
);

CREATE FUNCTION refuse_update() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE 'rows of % never change', TG_TABLE_NAME USING ERRCODE = 'restrict_violation';
END $$;

CREATE TRIGGER immutable BEFORE UPDATE ON rules_modules EXECUTE FUNCTION refuse_update();
CREATE TRIGGER immutable BEFORE UPDATE ON matches EXECUTE FUNCTION refuse_update();
CREATE TRIGGER immutable BEFORE UPDATE ON match_players EXECUTE FUNCTION refuse_update();
CREATE TRIGGER immutable BEFORE UPDATE ON match_log EXECUTE FUNCTION refuse_update();
CREATE TRIGGER immutable BEFORE UPDATE ON signing_keys EXECUTE FUNCTION refuse_update();
CREATE TRIGGER immutable BEFORE UPDATE ON receipts EXECUTE FUNCTION refuse_update();
CREATE TRIGGER immutable BEFORE UPDATE ON sealed_logs EXECUTE FUNCTION refuse_update();

-- A row per committed event, the same before and after its match is sealed.
CREATE VIEW match_events AS
SELECT match_id, (event->>0)::integer AS tick, (event->>1)::smallint AS seat,
    (event->>2)::bigint AS seq, event->3 AS input
FROM match_log, jsonb_array_elements(events::jsonb) AS event
UNION ALL
SELECT match_id, tick, seat, seq, input
FROM sealed_logs, LATERAL (
    SELECT (sum(tick_gap) OVER (ORDER BY place))::integer AS tick, seat,
        (sum(seq_gap) OVER (PARTITION BY seat ORDER BY place))::bigint AS seq, input::jsonb
    FROM unnest(tick_gaps, seats, seq_gaps, input_indexes)
        WITH ORDINALITY AS event (tick_gap, seat, seq_gap, input_index, place)
    JOIN unnest(inputs) WITH ORDINALITY AS known (input, number) ON number = input_index + 1
) AS event;

-- The receipt boundary, in two halves that share one test. Every read for a guest goes through
-- `visible_matches`; retention deletes `expired_matches`, which is all that the other hides.
CREATE FUNCTION has_expired(expires_at timestamptz) RETURNS boolean
LANGUAGE sql STABLE RETURN expires_at <= now();

CREATE VIEW expired_matches AS
SELECT match_id, expires_at FROM receipts WHERE has_expired(expires_at);

-- `document` is null while the match is in play.
CREATE VIEW visible_matches AS
SELECT p.guest_id, p.seat, p.started_at, p.match_id, m.room_id, m.round, m.rules_hash, m.initial,
    r.document
FROM match_players p
JOIN matches m ON m.id = p.match_id
LEFT JOIN receipts r ON r.match_id = p.match_id
WHERE has_expired(r.expires_at) IS NOT TRUE AND NOT p.rejoined;

-- One of a guest's matches in a room: the given round, or else the last, an ended one for choice.
CREATE FUNCTION visible_match(_guest uuid, _room uuid, _round bigint)
RETURNS SETOF visible_matches LANGUAGE sql STABLE AS $$
    SELECT * FROM visible_matches
    WHERE guest_id = _guest AND room_id = _room AND round = coalesce(_round, round)
    ORDER BY document IS NULL, round DESC LIMIT 1
$$;

-- Has a row, with the guest's seat if any, when they may see the room: by a match there that they
-- can still see, or by a seat, unless the room ended as a duel and so expires with its match.
CREATE FUNCTION visible_room(_guest uuid, _room uuid)
RETURNS TABLE (seat smallint) LANGUAGE sql STABLE AS $$
    SELECT s.seat
    FROM rooms r LEFT JOIN seats s ON s.room_id = r.id AND s.guest_id = _guest
    WHERE r.id = _room AND (
        (s.guest_id IS NOT NULL AND (s.active OR r.status = 'cancelled' OR r.kind = 'arena'))
        OR EXISTS (SELECT FROM visible_matches WHERE guest_id = _guest AND room_id = _room)
    )
$$;

CREATE FUNCTION begin_match(
    _match uuid, _room uuid, _rules_hash text, _setup json, _initial json, _checkpoint bytea,
    _round integer
) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO matches (id, room_id, round, game, rules_hash, setup, initial)
    SELECT _match, _room, _round, game, _rules_hash, _setup, _initial FROM rooms WHERE id = _room;
    INSERT INTO live_matches (match_id) VALUES (_match);
    INSERT INTO match_log VALUES (_match, 0, _checkpoint, '[]');
END $$;

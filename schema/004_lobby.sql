-- The lobby's moves. Each is one call, so no lock is held across a round trip and a frozen node
-- cannot block the others. All but `mark_ready` take the lobby lock before any row's.
--
-- Refusals carry these codes: RS001 not_found, RS002 already_in_room, RS003 room_full,
-- RS004 wrong_status, RS005 at_capacity, RS006 rate_limited.

-- What a node asks of each room that it opens.
CREATE TYPE room_terms AS (
    game text,
    capacity smallint,
    rules_hash text,
    rooms_max integer,
    -- Null when there is no limit per address.
    address inet
);

-- When the lobby was last swept. A gap means that nobody could reach it.
CREATE TABLE lobby_clock (
    swept_at timestamptz NOT NULL,
    reopened_at timestamptz NOT NULL,
    -- Allows one row, and lets a join reach it by key.
    one integer PRIMARY KEY DEFAULT 1 CHECK (one = 1)
);
INSERT INTO lobby_clock VALUES (now(), '-infinity');

-- The time to judge a deadline by: it stands still from an outage until the sweep that makes up for it.
CREATE FUNCTION lobby_time() RETURNS timestamptz LANGUAGE sql STABLE RETURN (
    SELECT CASE WHEN swept_at < now() - interval '3 seconds' THEN swept_at ELSE now() END
    FROM lobby_clock
);

CREATE FUNCTION lock_lobby() RETURNS void
LANGUAGE sql RETURN pg_advisory_xact_lock(hashtext('ringside'), hashtext('lobby'));

CREATE FUNCTION active_room(_guest uuid) RETURNS rooms LANGUAGE plpgsql STABLE AS $$
DECLARE
    room rooms;
BEGIN
    SELECT r.* INTO room FROM seats s JOIN rooms r ON r.id = s.room_id
    WHERE s.guest_id = _guest AND s.active;
    RETURN room;
END $$;

CREATE FUNCTION require_no_room(_guest uuid) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF (active_room(_guest)).id IS NOT NULL THEN
        RAISE 'you are already in a room; leave it first' USING ERRCODE = 'RS002';
    END IF;
END $$;

-- Locks a room that the guest may see, and returns it as it is once locked.
CREATE FUNCTION lock_own_room(_guest uuid, _room uuid) RETURNS rooms LANGUAGE plpgsql AS $$
DECLARE
    room rooms;
BEGIN
    SELECT * INTO room FROM rooms WHERE id = _room FOR NO KEY UPDATE;
    IF NOT EXISTS (SELECT FROM visible_room(_guest, _room)) THEN
        RAISE 'no such room' USING ERRCODE = 'RS001';
    END IF;
    RETURN room;
END $$;

-- Gives the guest the lowest free seat.
CREATE FUNCTION take_seat(_guest uuid, _room uuid) RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    room rooms;
    free integer[];
BEGIN
    SELECT * INTO room FROM rooms WHERE id = _room FOR NO KEY UPDATE;
    free := ARRAY(
        SELECT n FROM generate_series(0, room.capacity - 1) n
        WHERE n <> ALL (ARRAY(SELECT seat FROM seats WHERE room_id = _room)) ORDER BY n
    );
    IF cardinality(free) = 0 THEN
        RAISE 'that room is full' USING ERRCODE = 'RS003';
    END IF;
    INSERT INTO seats (room_id, seat, capacity, guest_id, name, ready)
    SELECT _room, free[1], room.capacity, id, name, room.kind = 'arena' FROM guests WHERE id = _guest;
    IF room.kind = 'queue' AND cardinality(free) = 1 THEN
        UPDATE rooms SET deadline = now() + interval '30 seconds' WHERE id = _room;
    END IF;
    PERFORM announce(_room);
    RETURN _room;
END $$;

CREATE FUNCTION open_room(
    _guest uuid, _terms room_terms, _kind room_kind, _invite text, _rematch_of uuid
) RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    room uuid;
BEGIN
    PERFORM lock_lobby();
    PERFORM require_no_room(_guest);
    IF _terms.rooms_max <= (
        SELECT count(*) FROM rooms WHERE game = _terms.game AND status IN ('waiting', 'playing')
    ) THEN
        RAISE 'all % % rooms are in use', _terms.rooms_max, _terms.game USING ERRCODE = 'RS005';
    END IF;
    IF 100 <= (SELECT count(*) FROM rooms WHERE opened_from = _terms.address) THEN
        RAISE 'your address already has 100 waiting rooms and arenas' USING ERRCODE = 'RS006';
    END IF;
    INSERT INTO rooms
        (game, kind, capacity, rules_hash, opened_by, opened_from, invite, rematch_of, deadline)
    VALUES (
        _terms.game, _kind, _terms.capacity, _terms.rules_hash,
        CASE WHEN _kind <> 'queue' THEN _guest END, _terms.address, _invite, _rematch_of,
        CASE WHEN _kind <> 'queue' THEN now() + interval '15 minutes' END
    )
    RETURNING id INTO room;
    RETURN take_seat(_guest, room);
END $$;

-- The present guests who wait alone in the queue.
CREATE VIEW queued_guests AS
SELECT r.game, r.opened_at, r.id AS room_id, s.guest_id
FROM rooms r
JOIN seats s ON s.room_id = r.id
JOIN guests g ON g.id = s.guest_id
WHERE r.status = 'waiting' AND r.deadline IS NULL AND is_present(g.seen_at);

-- Pairs those who ended up waiting apart: one was away, or lost an opponent.
CREATE FUNCTION pair_queue() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    pair record;
BEGIN
    PERFORM lock_lobby();
    FOR pair IN
        SELECT * FROM (
            SELECT room_id, guest_id, lag(room_id) OVER line AS earlier_room,
                row_number() OVER line AS place
            FROM queued_guests WINDOW line AS (PARTITION BY game ORDER BY opened_at, room_id)
        ) numbered WHERE place % 2 = 0
    LOOP
        PERFORM end_room(pair.room_id, 'cancelled');
        PERFORM take_seat(pair.guest_id, pair.earlier_room);
        UPDATE seats SET moved_from = pair.room_id WHERE guest_id = pair.guest_id AND active;
    END LOOP;
END $$;

CREATE FUNCTION enqueue(_guest uuid, _terms room_terms) RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    own rooms;
    partner_room uuid;
BEGIN
    PERFORM lock_lobby();
    own := active_room(_guest);
    IF own.game = _terms.game THEN
        RETURN own.id;
    END IF;
    PERFORM require_no_room(_guest);
    SELECT room_id INTO partner_room FROM queued_guests WHERE game = _terms.game
    ORDER BY opened_at LIMIT 1;
    IF FOUND THEN
        RETURN take_seat(_guest, partner_room);
    END IF;
    RETURN open_room(_guest, _terms, 'queue', NULL, NULL);
END $$;

CREATE FUNCTION join_room(_guest uuid, _room uuid) RETURNS uuid LANGUAGE plpgsql AS $$
BEGIN
    IF (active_room(_guest)).id = _room THEN
        RETURN _room;
    END IF;
    PERFORM require_no_room(_guest);
    RETURN take_seat(_guest, _room);
END $$;

CREATE FUNCTION accept_invitation(_guest uuid, _invite text) RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    room uuid;
BEGIN
    PERFORM lock_lobby();
    SELECT id INTO room FROM rooms WHERE invite = _invite FOR NO KEY UPDATE;
    IF NOT FOUND THEN
        RAISE 'no such invitation; it may have ended' USING ERRCODE = 'RS001';
    END IF;
    RETURN join_room(_guest, room);
END $$;

CREATE FUNCTION rematch(_guest uuid, _room uuid, _terms room_terms)
RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    next_room uuid;
BEGIN
    PERFORM lock_lobby();
    IF (lock_own_room(_guest, _room)).status NOT IN ('finished', 'void') THEN
        RAISE 'a rematch needs a match that has ended' USING ERRCODE = 'RS004';
    END IF;
    SELECT id INTO next_room FROM rooms WHERE rematch_of = _room FOR NO KEY UPDATE;
    IF FOUND THEN
        RETURN join_room(_guest, next_room);
    END IF;
    RETURN open_room(_guest, _terms, 'rematch', NULL, _room);
END $$;

-- The last guest to be Ready starts the match, from the opening that their node supplies.
CREATE FUNCTION mark_ready(
    _guest uuid, _room uuid, _rules_hash text, _setup json, _initial json, _checkpoint bytea
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    room rooms := lock_own_room(_guest, _room);
BEGIN
    IF room.status NOT IN ('waiting', 'playing') THEN
        RAISE 'the room is %', room.status USING ERRCODE = 'RS004';
    END IF;
    UPDATE seats SET ready = true WHERE room_id = _room AND guest_id = _guest AND NOT ready;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    IF room.capacity = (SELECT count(*) FROM seats WHERE room_id = _room AND ready) THEN
        UPDATE rooms
        SET status = 'playing', rules_hash = _rules_hash, opened_from = NULL, deadline = NULL
        WHERE id = _room;
        PERFORM begin_match(_room, _room, _rules_hash, _setup, _initial, _checkpoint, 1);
        INSERT INTO match_players (match_id, guest_id, seat, name)
        SELECT _room, guest_id, seat, name FROM seats WHERE room_id = _room;
    END IF;
    PERFORM announce(_room);
END $$;

-- Takes guests out of a locked waiting room or arena. Whoever waits on must be Ready afresh.
CREATE FUNCTION vacate(_room rooms, _guests uuid[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF _room.opened_by = ANY (_guests)
        OR NOT EXISTS (SELECT FROM seats WHERE room_id = _room.id AND guest_id <> ALL (_guests))
    THEN
        PERFORM end_room(
            _room.id, CASE _room.kind WHEN 'arena' THEN 'finished' ELSE 'cancelled' END::room_status
        );
        RETURN;
    END IF;
    PERFORM announce(_room.id);
    DELETE FROM seats WHERE room_id = _room.id AND guest_id = ANY (_guests);
    UPDATE seats SET ready = false WHERE room_id = _room.id AND _room.kind <> 'arena';
    UPDATE rooms SET deadline = NULL WHERE id = _room.id AND kind = 'queue';
END $$;

-- Returns true, having changed nothing, for a duel in play: that is its owner's to end.
CREATE FUNCTION leave_room(_guest uuid, _room uuid) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    room rooms;
BEGIN
    PERFORM lock_lobby();
    room := lock_own_room(_guest, coalesce(
        (SELECT room_id FROM seats WHERE guest_id = _guest AND active AND moved_from = _room), _room
    ));
    IF room.status = 'playing' AND room.kind <> 'arena' THEN
        RETURN room.id = _room;
    END IF;
    IF room.id = (active_room(_guest)).id THEN
        PERFORM vacate(room, ARRAY[_guest]);
        PERFORM pair_queue();
    END IF;
    RETURN false;
END $$;

-- For the operator. Returns the room's status afterwards, which counts as playing until a node
-- has ended its match.
CREATE FUNCTION close_room(_room uuid) RETURNS room_status LANGUAGE plpgsql AS $$
DECLARE
    room rooms;
BEGIN
    PERFORM lock_lobby();
    SELECT * INTO room FROM rooms
    WHERE id = _room AND (status = 'waiting' OR (status = 'playing' AND kind = 'arena'))
    FOR NO KEY UPDATE;
    IF FOUND THEN
        PERFORM end_room(
            _room, CASE room.kind WHEN 'arena' THEN 'void' ELSE 'cancelled' END::room_status
        );
    ELSIF NOT EXISTS (SELECT FROM rooms WHERE id = _room) THEN
        RAISE 'no such room' USING ERRCODE = 'RS001';
    END IF;
    UPDATE live_matches SET closing = true
    WHERE match_id IN (SELECT id FROM matches WHERE room_id = _room);
    RETURN CASE WHEN FOUND THEN 'playing' ELSE (SELECT status FROM rooms WHERE id = _room) END;
END $$;

CREATE FUNCTION rename_guest(_guest uuid, _name text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    room uuid;
BEGIN
    PERFORM lock_lobby();
    UPDATE guests SET name = _name WHERE id = _guest;
    SELECT id INTO room FROM rooms
    WHERE id = (active_room(_guest)).id AND (status = 'waiting' OR kind = 'arena')
    FOR NO KEY UPDATE;
    IF FOUND THEN
        UPDATE seats SET name = _name WHERE room_id = room AND guest_id = _guest;
        PERFORM announce(room);
    END IF;
END $$;

-- The seats in waiting rooms and arenas whose time is up.
CREATE VIEW lapsed_seats AS
SELECT s.room_id, s.guest_id
FROM rooms r
JOIN seats s ON s.room_id = r.id
JOIN lobby_clock ON one = 1
WHERE (r.status = 'waiting' OR (r.status = 'playing' AND r.kind = 'arena')) AND CASE
    WHEN r.kind = 'arena' THEN greatest(s.renewed_at, reopened_at) < now() - interval '10 seconds'
    WHEN r.deadline < now() AND (r.kind <> 'queue' OR NOT s.ready) THEN true
    ELSE greatest((SELECT seen_at FROM guests WHERE id = s.guest_id), reopened_at)
        < now() - interval '90 seconds'
END;

-- Enforces the lobby's deadlines. Every node calls it about twice a second.
CREATE FUNCTION sweep_lobby() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    gap interval;
    room rooms;
    lapsed uuid[];
BEGIN
    PERFORM lock_lobby();
    gap := now() - lobby_time();
    IF gap > interval '0' THEN
        -- An outage is nobody's lateness. A long one still must not keep invitations open for days.
        gap := least(gap, interval '1 minute');
        UPDATE rooms SET deadline = deadline + gap WHERE status = 'waiting';
        UPDATE live_matches SET connect_by = connect_by + gap WHERE owner IS NULL;
        UPDATE lobby_clock SET reopened_at = now();
    END IF;
    UPDATE lobby_clock SET swept_at = now();

    FOR room IN
        SELECT * FROM rooms WHERE id = ANY (ARRAY(SELECT room_id FROM lapsed_seats))
        FOR NO KEY UPDATE
    LOOP
        -- Asked again under the room's lock, since a guest may just have become Ready.
        lapsed := ARRAY(SELECT guest_id FROM lapsed_seats WHERE room_id = room.id);
        IF cardinality(lapsed) > 0 THEN
            PERFORM vacate(room, lapsed);
        END IF;
    END LOOP;
    PERFORM pair_queue();
END $$;

-- The lobby's commonest moves, with the same effects for less work. They write their room less
-- often, and find their guest and show them the room in the same statement.

-- Finds a token's guest and notes that they are present.
CREATE OR REPLACE FUNCTION visit(_token_hash bytea)
RETURNS TABLE (id uuid, name text, was_away boolean) LANGUAGE plpgsql ROWS 1 AS $$
DECLARE
    last_seen timestamptz;
BEGIN
    SELECT g.id, g.name, g.seen_at INTO id, name, last_seen FROM guests g WHERE token_hash = _token_hash;
    IF last_seen < now() - interval '200 milliseconds' THEN
        -- Presence is not worth a disk flush: the next request writes it again.
        SET LOCAL synchronous_commit = off;
        UPDATE guests g SET seen_at = now(), seen_on = current_date WHERE g.id = visit.id;
    END IF;
    -- Of either statement, since retention may have been deleting them just then.
    IF FOUND THEN
        was_away := NOT is_present(last_seen);
        RETURN NEXT;
    END IF;
END $$;

-- `visit`, as the first part of a move. The SET clause undoes its setting on return, so the move's
-- commit still waits for the disk.
CREATE FUNCTION mover(_token_hash bytea) RETURNS SETOF uuid
LANGUAGE plpgsql ROWS 1 SET synchronous_commit = off AS $$
DECLARE
    guest record;
BEGIN
    FOR guest IN SELECT * FROM visit(_token_hash) LOOP
        IF guest.was_away THEN
            PERFORM pair_queue() FROM queued_guests WHERE guest_id = guest.id;
        END IF;
        RETURN NEXT guest.id;
    END LOOP;
END $$;

-- A mover locks their guest before the lobby, so this must too.
CREATE OR REPLACE FUNCTION rename_guest(_guest uuid, _name text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    room uuid;
BEGIN
    UPDATE guests SET name = _name WHERE id = _guest;
    PERFORM lock_lobby();
    SELECT id INTO room FROM rooms
    WHERE id = (active_room(_guest)).id AND (status = 'waiting' OR kind = 'arena')
    FOR NO KEY UPDATE;
    IF FOUND THEN
        UPDATE seats SET name = _name WHERE room_id = room AND guest_id = _guest;
        PERFORM announce(room);
    END IF;
END $$;

CREATE TYPE shown_room AS (
    id uuid,
    version bigint,
    game text,
    kind text,
    status text,
    invite text,
    rules_hash text,
    expires_in_ms integer,
    rematch_offered boolean,
    seat smallint,
    players json,
    node text,
    -- A duel has the one while in play, and the other once it has ended.
    checkpoint bytea,
    document json,
    arena json
);

-- A room as a guest may see it, or null. Starting a query costs more than running it, so each part
-- is asked for only in a room that has it.
CREATE FUNCTION room_as_seen(_guest uuid, _room uuid) RETURNS shown_room LANGUAGE plpgsql STABLE AS $$
DECLARE
    room rooms;
    shown shown_room;
BEGIN
    SELECT * INTO room FROM rooms WHERE id = _room;
    shown := (
        room.id, room.version, room.game, room.kind::text, room.status::text, room.invite,
        room.rules_hash, (date_part('epoch', room.deadline - now()) * 1000)::integer, false,
        NULL::smallint, NULL::json, NULL::text, NULL::bytea, NULL::json, NULL::json
    );
    SELECT min(seat) FILTER (WHERE guest_id = _guest AND active),
        json_agg(json_build_object('seat', seat, 'name', name, 'ready', ready))
    INTO shown.seat, shown.players FROM seats WHERE room_id = _room;
    IF shown.seat IS NULL THEN
        SELECT seat INTO shown.seat FROM visible_room(_guest, _room);
        IF NOT FOUND THEN
            RETURN NULL;
        END IF;
    END IF;

    IF room.status = 'playing' THEN
        SELECT (host_of(room)).name INTO shown.node FROM nodes WHERE name IS NOT NULL LIMIT 1;
    END IF;
    IF room.kind = 'arena' THEN
        SELECT json_build_object(
            'title', title, 'host', host, 'hostActor', host_actor, 'capacity', capacity,
            'peers', ARRAY(SELECT actor(guest_id) FROM seats WHERE room_id = _room AND active ORDER BY seat)
        ) INTO shown.arena FROM arenas WHERE id = _room;
    ELSIF room.status = 'playing' THEN
        shown.checkpoint := last_checkpoint(_room);
    ELSIF room.status IN ('finished', 'void') THEN
        SELECT document, EXISTS (
            SELECT FROM rooms WHERE rematch_of = _room AND status = 'waiting' AND opened_by <> _guest
        ) INTO shown.document, shown.rematch_offered
        FROM visible_matches WHERE match_id = _room AND guest_id = _guest;
    END IF;
    RETURN shown;
END $$;

-- Being volatile, this sees what the move that gives it `_room` has just written.
CREATE FUNCTION room_after(_guest uuid, _room uuid) RETURNS shown_room LANGUAGE plpgsql AS $$
BEGIN
    RETURN room_as_seen(_guest, _room);
END $$;

-- A game has at most this many active rooms. They are counted only when that reaches the cap.
CREATE TABLE room_tallies (
    game text PRIMARY KEY,
    at_most integer NOT NULL
);

CREATE FUNCTION tally_room(_terms room_terms) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    active integer;
BEGIN
    UPDATE room_tallies SET at_most = at_most + 1
    WHERE game = _terms.game AND at_most < _terms.rooms_max;
    IF FOUND THEN
        RETURN;
    END IF;
    SELECT count(*) INTO active FROM rooms WHERE game = _terms.game AND status IN ('waiting', 'playing');
    IF active >= _terms.rooms_max THEN
        RAISE 'all % % rooms are in use', _terms.rooms_max, _terms.game USING ERRCODE = 'RS005';
    END IF;
    INSERT INTO room_tallies VALUES (_terms.game, active + 1)
    ON CONFLICT (game) DO UPDATE SET at_most = excluded.at_most;
END $$;

CREATE OR REPLACE FUNCTION open_room(
    _guest uuid, _terms room_terms, _kind room_kind, _invite text, _rematch_of uuid
) RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    room uuid := ordered_id();
BEGIN
    PERFORM lock_lobby();
    PERFORM require_no_room(_guest);
    PERFORM tally_room(_terms);
    IF 100 <= (SELECT count(*) FROM rooms WHERE opened_from = _terms.address) THEN
        RAISE 'your address already has 100 waiting rooms and arenas' USING ERRCODE = 'RS006';
    END IF;
    INSERT INTO rooms
        (id, game, kind, capacity, rules_hash, opened_by, opened_from, invite, rematch_of, deadline)
    VALUES (
        room, _terms.game, _kind, _terms.capacity, _terms.rules_hash,
        CASE WHEN _kind <> 'queue' THEN _guest END, _terms.address, _invite, _rematch_of,
        CASE WHEN _kind <> 'queue' THEN now() + interval '15 minutes' END
    );
    INSERT INTO seats (room_id, seat, capacity, guest_id, name, ready)
    SELECT room, 0, _terms.capacity, id, name, _kind = 'arena' FROM guests WHERE id = _guest;
    PERFORM pg_notify('ringside_guest', _guest::text);
    RETURN room;
END $$;

-- Gives the guest the lowest free seat of a room that has been opened. That pairs a queue room.
CREATE OR REPLACE FUNCTION take_seat(_guest uuid, _room uuid) RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    room rooms;
    free integer := 0;
    taken record;
BEGIN
    UPDATE rooms SET version = nextval('room_versions'),
        deadline = CASE kind WHEN 'queue' THEN now() + interval '30 seconds' ELSE deadline END
    WHERE id = _room RETURNING * INTO room;
    FOR taken IN
        SELECT seat, pg_notify('ringside_guest', guest_id::text) FROM seats
        WHERE room_id = _room ORDER BY seat
    LOOP
        free := free + (taken.seat = free)::integer;
    END LOOP;
    IF free = room.capacity THEN
        RAISE 'that room is full' USING ERRCODE = 'RS003';
    END IF;
    INSERT INTO seats (room_id, seat, capacity, guest_id, name, ready)
    SELECT _room, free, room.capacity, id, name, room.kind = 'arena' FROM guests WHERE id = _guest;
    PERFORM pg_notify('ringside_guest', _guest::text);
    RETURN _room;
END $$;

-- The last guest to be Ready starts the match, from the opening that their node supplies. If that is
-- for another game than the room's, nothing changes. Servers that are still running during
-- the upgrade call the function with no `_game`.
CREATE FUNCTION mark_ready(
    _guest uuid, _room uuid, _game text, _rules_hash text, _setup json, _initial json,
    _checkpoint bytea
) RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    room rooms;
    ready_count integer;
BEGIN
    SELECT * INTO room FROM rooms WHERE id = _room FOR NO KEY UPDATE;
    UPDATE seats SET ready = true
    WHERE room_id = _room AND guest_id = _guest AND active AND NOT ready AND room.game = _game;
    IF NOT FOUND THEN
        IF (lock_own_room(_guest, _room)).status NOT IN ('waiting', 'playing') THEN
            RAISE 'the room is %', room.status USING ERRCODE = 'RS004';
        END IF;
        RETURN _room;
    END IF;
    SELECT count(*) FILTER (WHERE ready), count(pg_notify('ringside_guest', guest_id::text))
    INTO ready_count FROM seats WHERE room_id = _room;
    IF ready_count < room.capacity THEN
        UPDATE rooms SET version = nextval('room_versions') WHERE id = _room;
        RETURN _room;
    END IF;
    UPDATE rooms SET version = nextval('room_versions'), status = 'playing', rules_hash = _rules_hash,
        opened_from = NULL, deadline = NULL
    WHERE id = _room;
    PERFORM begin_match(_room, _room, _rules_hash, _setup, _initial, _checkpoint, 1);
    INSERT INTO match_players (match_id, guest_id, seat, name)
    SELECT _room, guest_id, seat, name FROM seats WHERE room_id = _room;
    RETURN _room;
END $$;

CREATE OR REPLACE FUNCTION end_room(_room uuid, _status room_status) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE rooms SET version = nextval('room_versions'), status = _status,
        opened_from = NULL, deadline = NULL, invite = NULL, rematch_of = NULL
    WHERE id = _room;
    UPDATE seats SET active = false, moved_from = NULL WHERE room_id = _room;
    PERFORM pg_notify('ringside_guest', guest_id::text) FROM seats WHERE room_id = _room;
END $$;

-- Makes a node the owner of a room's match, if that has none. Repeating a claim changes nothing,
-- so both seats' hellos may make it at once.
CREATE OR REPLACE FUNCTION claim_match(_room uuid, _node uuid, _resumes boolean)
RETURNS TABLE (
    id uuid, fence integer, rules text, state bytea, earlier_absences json, carried_over bytea,
    is_resumed boolean, seconds_left float8, token_hashes bytea[], seqs bigint[]
) LANGUAGE plpgsql AS $$
DECLARE
    live live_matches;
BEGIN
    SELECT m.id, m.rules_hash INTO id, rules FROM matches m
    WHERE room_id = _room AND round = (SELECT greatest(rounds, 1) FROM rooms r WHERE r.id = _room);
    IF _resumes THEN
        PERFORM release_orphan(match_id) FROM live_matches WHERE match_id = id AND owner <> _node;
    END IF;
    UPDATE live_matches SET owner = _node, epoch = epoch + (owner IS NULL)::integer
    WHERE match_id = id AND (owner IS NULL OR (owner = _node AND (tick = 0 OR interrupted)))
    RETURNING * INTO live;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    -- A node that does not resume carries nothing over, so these come from its log.
    seqs := '{}';
    IF live.interrupted AND live.carried = '' THEN
        seqs := ARRAY(
            SELECT (SELECT coalesce(max(seq), 0) FROM match_events e
                    WHERE e.match_id = live.match_id AND e.seat = p.seat)
            FROM match_players p WHERE p.match_id = live.match_id ORDER BY p.seat
        );
    END IF;
    RETURN QUERY SELECT id, live.epoch, rules,
        (SELECT checkpoint FROM match_log WHERE match_id = live.match_id AND tick = live.tick),
        live.absences, live.carried, live.interrupted,
        greatest(date_part('epoch', least(live.connect_by - lobby_time(), '15 seconds')), 0),
        ARRAY(
            SELECT (SELECT token_hash FROM guests g WHERE g.id = p.guest_id)
            FROM match_players p WHERE match_id = live.match_id ORDER BY seat
        ),
        seqs;
END $$;

-- A role that could serve or back up before must still, whoever runs this.
DO $$
DECLARE
    held record;
BEGIN
    FOR held IN
        SELECT privilege_type, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END AS holder
        FROM pg_class, aclexplode(coalesce(relacl, acldefault('r', relowner)))
        WHERE oid = 'match_log'::regclass
    LOOP
        EXECUTE format(
            'GRANT %s ON journal, journal_heads, journalled, live_log, room_tallies TO %s',
            held.privilege_type, held.holder
        );
    END LOOP;
END $$;

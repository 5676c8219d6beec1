-- Arenas: listed rooms that are in play from the start, and whose members come and go.

CREATE VIEW open_arenas AS
SELECT * FROM arenas WHERE status = 'playing';

CREATE FUNCTION open_arena(_guest uuid, _terms room_terms, _title text, _is_peer_hosted boolean)
RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    room uuid := open_room(_guest, _terms, 'arena', NULL, NULL);
BEGIN
    UPDATE rooms
    SET status = 'playing', deadline = NULL, title = _title,
        opened_by = CASE WHEN _is_peer_hosted THEN _guest END
    WHERE id = room;
    RETURN room;
END $$;

-- Returns false if the guest is no member, or the arena has ended.
CREATE FUNCTION renew_seat(_guest uuid, _room uuid) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    UPDATE seats SET renewed_at = now() WHERE room_id = _room AND guest_id = _guest AND active;
    RETURN FOUND;
END $$;

CREATE FUNCTION join_arena(_guest uuid, _room uuid) RETURNS uuid LANGUAGE plpgsql AS $$
BEGIN
    PERFORM lock_lobby();
    IF NOT EXISTS (SELECT FROM open_arenas WHERE id = _room) THEN
        RAISE 'no such room' USING ERRCODE = 'RS001';
    END IF;
    PERFORM renew_seat(_guest, join_room(_guest, _room));
    RETURN _room;
END $$;

-- Stores the start of a server-hosted arena's next round. Returns false if the arena is no longer
-- this node's. Safe to repeat.
CREATE FUNCTION begin_round(
    _room uuid, _node uuid, _match uuid, _epoch integer,
    _rules_hash text, _setup json, _initial json, _checkpoint bytea
) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    room rooms;
BEGIN
    SELECT * INTO room FROM rooms WHERE id = _room FOR NO KEY UPDATE;
    IF EXISTS (SELECT FROM matches WHERE id = _match) THEN
        RETURN true;
    ELSIF room.owner IS DISTINCT FROM _node THEN
        RETURN false;
    END IF;
    UPDATE rooms SET rounds = rounds + 1 WHERE id = _room;
    PERFORM begin_match(_match, _room, _rules_hash, _setup, _initial, _checkpoint, room.rounds + 1);
    UPDATE live_matches SET owner = _node, epoch = _epoch WHERE match_id = _match;
    RETURN true;
END $$;

-- Adds those who have joined a round: [{seat, guest_id, name}, ...].
CREATE FUNCTION seat_players(_match uuid, _seated json) RETURNS boolean LANGUAGE plpgsql STRICT AS $$
DECLARE
    player record;
BEGIN
    FOR player IN SELECT * FROM json_to_recordset(_seated) AS (seat smallint, guest_id uuid, name text)
    LOOP
        INSERT INTO match_players (match_id, guest_id, seat, name, rejoined)
        VALUES (_match, player.guest_id, player.seat, player.name, EXISTS (
            SELECT FROM match_players WHERE match_id = _match AND guest_id = player.guest_id
        ));
    END LOOP;
    RETURN true;
END $$;

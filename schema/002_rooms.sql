-- Rooms and their seats. The lobby's promises are constraints here, so no node can break them.

CREATE TYPE room_kind AS ENUM ('queue', 'invitation', 'rematch', 'arena');
CREATE TYPE room_status AS ENUM ('waiting', 'playing', 'finished', 'void', 'cancelled');

-- Shared by all rooms, so that a long poll also notices a move from one room to another.
CREATE SEQUENCE room_versions;

-- Every rules module that a match has named, kept for good.
CREATE TABLE rules_modules (
    hash text PRIMARY KEY,
    game text NOT NULL,
    wasm bytea NOT NULL,
    CHECK (hash = encode(sha256(wasm), 'hex'))
);

CREATE TABLE rooms (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    version bigint NOT NULL DEFAULT nextval('room_versions'),
    game text NOT NULL,
    kind room_kind NOT NULL,
    status room_status NOT NULL DEFAULT 'waiting',
    capacity smallint NOT NULL,
    rules_hash text NOT NULL,
    opened_at timestamptz NOT NULL DEFAULT now(),
    -- The guest whose leaving ends the room: a private room's opener, or a peer host.
    opened_by uuid,
    -- For the limit per address; forgotten once the room no longer counts towards it.
    opened_from inet,
    invite text,
    rematch_of uuid,
    -- While waiting: when a paired queue room must be Ready, or a private room ends.
    deadline timestamptz,
    -- An arena's title, the node that hosts it, and how many rounds it has begun.
    title text,
    owner uuid,
    rounds integer NOT NULL DEFAULT 0,
    CHECK (status = 'waiting' OR deadline IS NULL),
    CHECK (status IN ('waiting', 'playing') OR num_nonnulls(opened_from, invite, rematch_of) = 0),
    UNIQUE (id, capacity)
);

CREATE UNIQUE INDEX rooms_by_invite ON rooms (invite) WHERE invite IS NOT NULL;
CREATE UNIQUE INDEX one_open_rematch_per_room ON rooms (rematch_of) WHERE rematch_of IS NOT NULL;
CREATE INDEX active_rooms ON rooms (game) WHERE status IN ('waiting', 'playing');
CREATE INDEX rooms_by_address ON rooms (opened_from) WHERE opened_from IS NOT NULL;
CREATE INDEX rooms_to_sweep ON rooms (game)
    WHERE status = 'waiting' OR (status = 'playing' AND kind = 'arena');
-- Those that retention cannot find by way of a match, since they may have none.
CREATE INDEX matchless_rooms ON rooms (id)
    WHERE status = 'cancelled' OR (status IN ('finished', 'void') AND kind = 'arena');
-- The queue: its rooms get a deadline when they are paired.
CREATE INDEX unpaired_rooms ON rooms (game, opened_at) WHERE status = 'waiting' AND deadline IS NULL;

CREATE TABLE seats (
    room_id uuid NOT NULL,
    seat smallint NOT NULL,
    capacity smallint NOT NULL,
    guest_id uuid NOT NULL REFERENCES guests,
    -- Follows the guest's name until the match starts.
    name text NOT NULL,
    ready boolean NOT NULL DEFAULT false,
    -- False once the room has ended.
    active boolean NOT NULL DEFAULT true,
    -- An arena's member is out ten seconds after this.
    renewed_at timestamptz NOT NULL DEFAULT now(),
    -- The queue room that pairing moved the guest from, and that they may still ask to leave.
    moved_from uuid,
    PRIMARY KEY (room_id, seat),
    FOREIGN KEY (room_id, capacity) REFERENCES rooms (id, capacity) ON DELETE CASCADE,
    CONSTRAINT within_capacity CHECK (seat >= 0 AND seat < capacity)
);

CREATE UNIQUE INDEX one_active_room_per_guest ON seats (guest_id) WHERE active;
CREATE INDEX seats_by_guest ON seats (guest_id);

CREATE VIEW arenas AS
SELECT id, game, status, opened_at, title, capacity, actor(opened_by) AS host_actor,
    CASE WHEN opened_by IS NULL THEN 'server' ELSE 'peer' END AS host
FROM rooms WHERE kind = 'arena';

-- Gives a room its next version, and wakes its guests' long polls on every node.
CREATE FUNCTION announce(_room uuid) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE rooms SET version = nextval('room_versions') WHERE id = _room;
    PERFORM pg_notify('ringside_guest', guest_id::text) FROM seats WHERE room_id = _room;
END $$;

CREATE FUNCTION end_room(_room uuid, _status room_status) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE rooms
    SET status = _status, opened_from = NULL, deadline = NULL, invite = NULL, rematch_of = NULL
    WHERE id = _room;
    UPDATE seats SET active = false, moved_from = NULL WHERE room_id = _room;
    PERFORM announce(_room);
END $$;

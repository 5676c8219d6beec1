-- Guests: who is asking, and whether they are still around.

CREATE TABLE guests (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    token_hash bytea NOT NULL UNIQUE CHECK (length(token_hash) = 32),
    name text NOT NULL,
    -- Written on most requests. It has no index, so that those writes stay cheap.
    seen_at timestamptz NOT NULL DEFAULT now(),
    -- The day of `seen_at`, for retention to search by.
    seen_on date NOT NULL DEFAULT current_date
) WITH (fillfactor = 80);

CREATE INDEX guests_by_day ON guests (seen_on, id);

CREATE FUNCTION is_present(seen_at timestamptz) RETURNS boolean
LANGUAGE sql STABLE RETURN seen_at > now() - interval '10 seconds';

-- How other players know a guest, without learning their id.
CREATE FUNCTION actor(guest uuid) RETURNS text
LANGUAGE sql IMMUTABLE RETURN encode(sha256(uuid_send(guest)), 'hex');

-- Finds a token's guest and notes that they are present.
CREATE FUNCTION visit(_token_hash bytea)
RETURNS TABLE (id uuid, name text, was_away boolean) LANGUAGE plpgsql AS $$
DECLARE
    guest guests;
BEGIN
    SELECT * INTO guest FROM guests WHERE token_hash = _token_hash;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    IF guest.seen_at < now() - interval '200 milliseconds' THEN
        -- Presence is not worth a disk flush: the next request writes it again.
        SET LOCAL synchronous_commit = off;
        UPDATE guests g SET seen_at = now(), seen_on = current_date WHERE g.id = guest.id;
        -- Retention was deleting them just then.
        IF NOT FOUND THEN
            RETURN;
        END IF;
    END IF;
    RETURN QUERY SELECT guest.id, guest.name, NOT is_present(guest.seen_at);
END $$;

-- Retention deletes those of these who have nothing left.
CREATE VIEW idle_guests AS
SELECT id, seen_on FROM guests
WHERE seen_on <= current_date - 29 AND seen_at < now() - interval '30 days';

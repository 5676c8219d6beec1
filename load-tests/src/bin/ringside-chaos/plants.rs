//! Makes an unchanged server break a promise, by tampering with its database.

use anyhow::Result;
use clap::ValueEnum;
use ringside_load::Cluster;

#[derive(Clone, Copy, ValueEnum)]
pub enum Plant {
    /// Sealing is rolled back, and the node believes that it was committed
    AnnounceBeforeCommit,
    /// Each row of a match's log that holds a jab is stored without its first
    DropAnInput,
    /// A takeover leaves the old owner's fence valid
    SkipTheFence,
}

const ANNOUNCE_BEFORE_COMMIT: &str = "
    ALTER FUNCTION end_match RENAME TO really_end_match;
    CREATE FUNCTION end_match(
        uuid, integer, integer, float8, json, timestamptz, json, packed_logs, uuid, room_status
    ) RETURNS TABLE (version bigint, document json) LANGUAGE plpgsql AS $$
    BEGIN
        SELECT * INTO version, document FROM really_end_match($1, $2, $3, $4, $5, $6, $7, $8, $9, $10);
        RAISE 'undone';
    EXCEPTION WHEN raise_exception THEN
        RETURN NEXT;
    END $$";

const DROP_AN_INPUT: &str = r#"
    CREATE FUNCTION drop_a_jab() RETURNS trigger LANGUAGE plpgsql AS $$
    DECLARE
        place integer := (
            SELECT min(number) - 1
            FROM json_array_elements(NEW.events::json) WITH ORDINALITY AS listed (event, number)
            WHERE event->3->>'strike' = 'jab'
        );
    BEGIN
        NEW.events := coalesce((NEW.events::jsonb - place)::text, NEW.events);
        RETURN NEW;
    END $$;
    CREATE TRIGGER planted BEFORE INSERT ON match_log FOR EACH ROW EXECUTE FUNCTION drop_a_jab()"#;

const SKIP_THE_FENCE: &str = "
    CREATE FUNCTION keep_epoch() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
        NEW.epoch := OLD.epoch;
        RETURN NEW;
    END $$;
    CREATE TRIGGER planted BEFORE UPDATE ON live_matches FOR EACH ROW EXECUTE FUNCTION keep_epoch()";

impl Plant {
    pub async fn apply(self, cluster: &Cluster) -> Result<()> {
        let sql = match self {
            Self::DropAnInput => DROP_AN_INPUT,
            Self::SkipTheFence => SKIP_THE_FENCE,
            Self::AnnounceBeforeCommit => ANNOUNCE_BEFORE_COMMIT,
        };
        Ok(cluster.postgres.connect().await?.batch_execute(sql).await?)
    }
}

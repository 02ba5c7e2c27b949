CREATE TABLE meta (
    key   TEXT PRIMARY KEY,
    value ANY
) STRICT, WITHOUT ROWID;

-- Files of vectors that items came from.
CREATE TABLE imports (
    id     INTEGER PRIMARY KEY,
    name   TEXT NOT NULL,                -- rows without a name of their own are called NAME#ROW
    path   BLOB NOT NULL,                -- relative to the folder if it lies in it
    digest BLOB NOT NULL                 -- XXH3-128 of its rows, by which it is known after a move
) STRICT;

CREATE TABLE items (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    view     INTEGER NOT NULL,           -- 0 for an image, 1 for a text
    name     BLOB NOT NULL,              -- the relative path, or the text
    size     INTEGER,                    -- of the file, in bytes
    modified INTEGER,                    -- nanoseconds since 1970
    mark     INTEGER,                    -- its ctime if another file had its size and time, else 0
    digest   BLOB,                       -- XXH3-128 of the file or the imported row, big-endian
    hidden   INTEGER NOT NULL DEFAULT 0, -- its source is missing
    import   INTEGER REFERENCES imports, -- null for the folder's own items
    given_id TEXT,                       -- the imported row's id
    caption  TEXT,                       -- the imported row's caption, if it came without a vector
    taken    INTEGER,                    -- the day in the EXIF data, as YYYYMMDD
    UNIQUE (view, name)
) STRICT;
CREATE INDEX own_items ON items (view) WHERE import IS NULL;
CREATE INDEX hidden_items ON items (view) WHERE hidden;
CREATE INDEX dated_items ON items (taken) WHERE taken NOT NULL;

-- The further imports that have a row for an item.
CREATE TABLE claims (
    item   INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    import INTEGER NOT NULL REFERENCES imports,
    PRIMARY KEY (item, import)
) STRICT, WITHOUT ROWID;

-- The words of paths, texts and imported captions. Each commit adds those of its new items, and
-- sets `worded_through` in `meta` to the last of them.
CREATE VIEW worded AS
    SELECT id, CAST(name AS TEXT) || ' ' || coalesce(caption, '') AS text FROM items;
CREATE VIRTUAL TABLE words USING fts5 (
    text, content = '', columnsize = 0, tokenize = 'unicode61 remove_diacritics 2'
);
INSERT INTO words (words, rank) VALUES ('secure-delete', 1);
CREATE TRIGGER unword_deleted BEFORE DELETE ON items
WHEN old.id <= (SELECT value FROM meta WHERE key = 'worded_through') BEGIN
    INSERT INTO words (words, rowid, text) SELECT 'delete', * FROM worded WHERE id = old.id;
END;
CREATE TRIGGER unword_renamed BEFORE UPDATE OF name ON items
WHEN old.id <= (SELECT value FROM meta WHERE key = 'worded_through') BEGIN
    INSERT INTO words (words, rowid, text) SELECT 'delete', * FROM worded WHERE id = old.id;
END;
CREATE TRIGGER word_renamed AFTER UPDATE OF name ON items
WHEN old.id <= (SELECT value FROM meta WHERE key = 'worded_through') BEGIN
    INSERT INTO words (rowid, text) SELECT * FROM worded WHERE id = new.id;
END;

-- Apart from the items, so that listing those reads few pages.
CREATE TABLE vectors (
    item INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE,
    data BLOB NOT NULL                   -- little-endian f16
) STRICT;

-- In place of the vector, for items that were imported with --codes-only.
CREATE TABLE bare_codes (
    item INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE,
    data BLOB NOT NULL                   -- the code in the default set
) STRICT;

-- The items of each view, label, folder and import.
CREATE TABLE groups (
    key BLOB PRIMARY KEY,                -- such as view:image or folder:trips/2019
    ids BLOB NOT NULL                    -- a 64-bit Roaring bitmap in its portable format
) STRICT;

CREATE TABLE links (
    image INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    text  INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    PRIMARY KEY (image, text)
) STRICT, WITHOUT ROWID;
CREATE INDEX links_by_text ON links (text);

CREATE TABLE labels (
    item        INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    label       TEXT NOT NULL,
    from_source INTEGER NOT NULL,        -- a table, a folder or an import gives it
    PRIMARY KEY (item, label)
) STRICT, WITHOUT ROWID;

-- What the user entered. A row outlives its item, and passes to a new image of its digest or,
-- if the item was replaced and not removed, of its name.
CREATE TABLE entered_labels (
    item        INTEGER REFERENCES items ON DELETE SET NULL,
    label       TEXT NOT NULL,
    name        BLOB NOT NULL,
    digest      BLOB,
    was_removed INTEGER NOT NULL DEFAULT 0,
    UNIQUE (item, label)
) STRICT;
CREATE INDEX orphans_by_name ON entered_labels (name) WHERE item IS NULL;
CREATE INDEX orphans_by_digest ON entered_labels (digest) WHERE item IS NULL;
CREATE TRIGGER follow_renamed AFTER UPDATE OF name ON items BEGIN
    UPDATE entered_labels SET name = new.name WHERE item = new.id;
END;

-- Where moved images went, so that a table or a text file that has the old name still applies.
CREATE TABLE renames (
    former  BLOB PRIMARY KEY,
    current BLOB NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX renames_by_current ON renames (current);

-- Files that could not be decoded. They are not tried again until they change.
CREATE TABLE failures (
    name     BLOB PRIMARY KEY,
    size     INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    mark     INTEGER NOT NULL,
    reason   TEXT NOT NULL,
    version  TEXT NOT NULL               -- of twinbit: a later one may read more formats
) STRICT, WITHOUT ROWID;

CREATE TABLE code_sets (
    name           TEXT PRIMARY KEY,
    method         TEXT NOT NULL,
    bits           INTEGER NOT NULL,
    fingerprint    INTEGER NOT NULL,     -- XXH3-64 of the model; its code files carry it too
    fitted_through INTEGER NOT NULL,     -- the last item that existed when it was fitted
    coded_through  INTEGER NOT NULL,     -- the last item that its code files cover
    edition        INTEGER NOT NULL,     -- names its main code files
    main_through   INTEGER NOT NULL,     -- the last item that those cover
    recent_edition INTEGER               -- names the code files of later items
) STRICT;

CREATE TABLE models (
    code_set TEXT PRIMARY KEY REFERENCES code_sets ON DELETE CASCADE,
    data     BLOB NOT NULL
) STRICT;

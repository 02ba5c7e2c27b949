CREATE TABLE meta (
    key   TEXT PRIMARY KEY,
    value ANY
) STRICT, WITHOUT ROWID;

CREATE TABLE items (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    view     INTEGER NOT NULL,           -- 0 for an image, 1 for a text
    name     BLOB NOT NULL,              -- the relative path, or the text
    size     INTEGER,                    -- of the file, in bytes
    modified INTEGER,                    -- nanoseconds since 1970
    digest   BLOB,                       -- XXH3-128 of the file, big-endian
    hidden   INTEGER NOT NULL DEFAULT 0, -- its source is missing
    UNIQUE (view, name)
) STRICT;
CREATE INDEX hidden_items ON items (view) WHERE hidden;

-- Apart from the items, so that listing those reads few pages.
CREATE TABLE vectors (
    item INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE,
    data BLOB NOT NULL                   -- little-endian f16
) STRICT;

CREATE TABLE links (
    image INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    text  INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    PRIMARY KEY (image, text)
) STRICT, WITHOUT ROWID;
CREATE INDEX links_by_text ON links (text);

CREATE TABLE labels (
    item  INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    label TEXT NOT NULL,
    PRIMARY KEY (item, label)
) STRICT, WITHOUT ROWID;
CREATE INDEX labels_by_name ON labels (label);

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
    edition        INTEGER NOT NULL      -- names its current code files
) STRICT;

CREATE TABLE models (
    code_set TEXT PRIMARY KEY REFERENCES code_sets ON DELETE CASCADE,
    data     BLOB NOT NULL
) STRICT;

"""The stated limits that do not belong to an experiment's definition."""

MAX_OBSERVATIONS = 100_000
MAX_CANDIDATES = 1_000_000
# A 1536-well plate, replicates included.
MAX_BATCH = 1536
MAX_PREDICTIONS = 100_000
MAX_PAGE = 10_000
DEFAULT_PAGE = 1000
MAX_DEFINITION_BYTES = 4_000_000
MAX_METADATA_BYTES = 100_000
MAX_NOTE_LENGTH = 10_000
MAX_WARNINGS = 100

ASKS_PER_FIT = 64
WAITING_ASKS = 128
# How long an ask or a read waits for its turn at a model before it is told to come back.
PATIENCE_SECONDS = 120

"""The tables as they are today. Every change here needs a migration."""

from sqlalchemy import BigInteger, Column, Double, LargeBinary, MetaData, String, Table, Text

metadata = MetaData()

files = Table(
    "files",
    metadata,
    Column("limit_class", Text, primary_key=True),
    Column("id", String(64), primary_key=True),
    Column("filename", Text, nullable=False),
    Column("content_type", Text, nullable=False),
    Column("size", BigInteger, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("used_at", Double, nullable=False),
    Column("content", LargeBinary, nullable=False),
)

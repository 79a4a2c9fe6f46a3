# What compose.yaml needs of the official postgres image, for a machine that can pull none.
ARG BASE_IMAGE
FROM ${BASE_IMAGE}
RUN mkdir /etc/postgresql-common && echo 'create_main_cluster = false' >/etc/postgresql-common/createcluster.conf \
    && apt-get update \
    && apt-get install --yes --no-install-recommends -o Dpkg::Options::=--force-confold postgresql-17 \
    && install -d -o postgres -m 700 /var/lib/postgresql/data
USER postgres
ENV PATH=/usr/lib/postgresql/17/bin:$PATH PGDATA=/var/lib/postgresql/data
CMD echo "${POSTGRES_PASSWORD:?}" >/tmp/password \
    && initdb --no-sync --encoding=UTF8 --username="$POSTGRES_USER" --pwfile=/tmp/password \
    && echo 'host all all all scram-sha-256' >>$PGDATA/pg_hba.conf \
    && echo "CREATE DATABASE $POSTGRES_USER" | postgres --single postgres \
    && exec postgres -c listen_addresses='*'

# shellcheck shell=bash
# Source this to get a throwaway PostgreSQL on loopback, with its URL in EARMARK_TEST_POSTGRES.
# It sets the shell's EXIT trap. Where there is no server, it installs Debian's.

start_postgres() {
    local as_root=() password port
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    if ! compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null; then
        "${as_root[@]}" apt-get update -qq || return
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
            apt-get install -qqy --no-install-recommends postgresql || return
    fi
    postgres_bin=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
    postgres_home=$(mktemp -d /tmp/earmark-postgres.XXXXXX)
    trap stop_postgres EXIT

    password=$(python3 -c 'import secrets; print(secrets.token_hex())')
    port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
    echo "$password" >"$postgres_home/password"
    [ "$(id -u)" != 0 ] || chown -R postgres "$postgres_home"
    as_owner initdb --pgdata data --username earmark --pwfile password --auth scram-sha-256 \
        --encoding UTF8 --no-locale --no-sync || return
    as_owner pg_ctl start --pgdata data --log log --wait \
        --options "-h 127.0.0.1 -p $port -k $postgres_home" || return
    export EARMARK_TEST_POSTGRES="postgresql://earmark:$password@127.0.0.1:$port/postgres"
}

stop_postgres() {
    as_owner pg_ctl stop --pgdata data --mode immediate || true
    rm -rf "$postgres_home"
}

# PostgreSQL refuses to run as root.
as_owner() (
    cd "$postgres_home" || exit
    [ "$(id -u)" = 0 ] || exec "$postgres_bin/$1" "${@:2}" >/dev/null
    runuser -u postgres -- "$postgres_bin/$1" "${@:2}" >/dev/null
)

start_postgres

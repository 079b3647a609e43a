#!/bin/sh
# Named php, and first on the PATH, where OPcache can't preload. Before PHP 8.4, the router script of `php -S` gets no
# auto_prepend_file, and `php -r` never does.
run=${0%/*/*}
before=
serves=
for word; do
  shift
  [ "$word" = -S ] && serves=yes
  case $serves:$before:$word in
    yes:*:*.php) export HOOKLADDER_ROUTER="$word"; word=$run/router.php ;;
    *:-r:*) word="require '$run/prepend.php'; $word" ;;
  esac
  set -- "$@" "$word"
  before=$word
done
exec "$(cat "$run/php-binary")" "$@"

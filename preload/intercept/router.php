<?php
// Stands in for the user's router script. See php.sh.
require __DIR__ . '/prepend.php';

if ($_SERVER['SCRIPT_FILENAME'] === __FILE__) {
    $_SERVER['SCRIPT_FILENAME'] = getenv('HOOKLADDER_ROUTER');
}
return require realpath(getenv('HOOKLADDER_ROUTER')) ?: getenv('HOOKLADDER_ROUTER');

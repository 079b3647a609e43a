<?php
// OPcache runs this once. It reaches what auto_prepend_file doesn't: `php -r`, and the router script of `php -S`.
require_once __DIR__ . '/functions.php';

if (get_cfg_var('hookladder.preload')) {
    require get_cfg_var('hookladder.preload');
}

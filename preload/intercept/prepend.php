<?php
// Runs before each script. The ini file keeps the user's own auto_prepend_file under another name.
require_once __DIR__ . '/functions.php';
stream_context_set_default(hookladder_stream_options());

if (get_cfg_var('hookladder.auto_prepend_file')) {
    require_once get_cfg_var('hookladder.auto_prepend_file');
}

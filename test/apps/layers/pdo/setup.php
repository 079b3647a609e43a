<?php
require __DIR__ . '/lib.php';

foreach (array_filter(array_map('trim', explode(';', file_get_contents(__DIR__ . '/schema.sql')))) as $statement) {
    db()->exec($statement);
}
if (bug('myisam-journal')) {
    db()->exec('ALTER TABLE jurnal ENGINE = MyISAM');
}

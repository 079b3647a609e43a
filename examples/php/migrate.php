<?php
(new PDO('sqlite:' . getenv('DATABASE')))->exec("
    PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS buyers (email TEXT PRIMARY KEY, password TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS orders (
        id TEXT PRIMARY KEY, buyer TEXT NOT NULL, amount INTEGER NOT NULL, status TEXT NOT NULL DEFAULT 'unpaid'
    );
    CREATE TABLE IF NOT EXISTS parcels (id INTEGER PRIMARY KEY, order_id TEXT NOT NULL)
");

<?php
// The same shop for `php -S`. With FAULT=forgets, it notes an event as seen only after it has shipped the order.
$db = new PDO('sqlite:' . getenv('DATABASE'));
$db->exec('CREATE TABLE IF NOT EXISTS orders (id TEXT PRIMARY KEY, shipments INTEGER DEFAULT 0, seen TEXT)');
[, $route, $name] = explode('/', $_SERVER['REQUEST_URI'] . '/');

if ($route === 'orders') {
    $db->prepare('INSERT INTO orders (id) VALUES (?)')->execute([$id = bin2hex(random_bytes(8))]);
    exit(json_encode(['external_id' => $id, 'amount' => 5000]));
}
if ($route === 'probe') {
    ($query = $db->prepare('SELECT shipments FROM orders WHERE id = ?'))->execute([$name]);
    exit((string) (int) $query->fetchColumn());
}

$body = file_get_contents('php://input');
$parts = explode(',', $_SERVER['HTTP_KASERA_SIGNATURE_V1'] ?? '');
if (!in_array('v1=' . hash_hmac('sha256', substr($parts[0], 2) . ".$body", getenv('SECRET')), $parts, true)) {
    http_response_code(401);
    exit;
}
$event = json_decode($body, true);
usleep(1000 * (int) getenv('WORK_MS'));
$guard = getenv('FAULT') === 'forgets' ? 'seen IS NULL' : 'shipments = 0';
$db->prepare("UPDATE orders SET shipments = shipments + 1 WHERE id = ? AND $guard")->execute([$event['data']['external_id']]);
if (getenv('HOLD')) sleep(3600);
$db->prepare('UPDATE orders SET seen = ? WHERE id = ?')->execute([$event['id'], $event['data']['external_id']]);

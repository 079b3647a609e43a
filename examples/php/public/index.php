<?php
// A shop on Midtrans' Snap, with a login and a form. It needs only PHP's curl and SQLite.

const PRICE = 75000;

$serverKey = getenv('MIDTRANS_SERVER_KEY') ?: throw new RuntimeException("MIDTRANS_SERVER_KEY isn't set.");
// PDO would wait a minute for a lock, and the gateway gives up long before that.
$db = new PDO('sqlite:' . getenv('DATABASE'), options: [PDO::ATTR_TIMEOUT => 2]);
$db->exec('PRAGMA synchronous = NORMAL');

function query(string $sql, ...$values): PDOStatement
{
    $statement = $GLOBALS['db']->prepare($sql);
    $statement->execute($values);
    return $statement;
}

function finish(int $status, string $text = '', ?string $location = null): never
{
    $location && header("Location: $location");
    http_response_code($status);
    exit($text);
}

function form(string $action, string $fields): string
{
    return "<form method=post action=$action><input type=hidden name=csrf value={$_SESSION['csrf']}>$fields</form>";
}

function snapUrl(string $serverKey, string $orderId, int $amount): string
{
    $curl = curl_init();
    curl_setopt_array($curl, [
        CURLOPT_URL => 'https://app.sandbox.midtrans.com/snap/v1/transactions',
        CURLOPT_USERPWD => "$serverKey:",
        CURLOPT_HTTPHEADER => ['Content-Type: application/json'],
        CURLOPT_POSTFIELDS => json_encode(['transaction_details' => ['order_id' => $orderId, 'gross_amount' => $amount]]),
        CURLOPT_RETURNTRANSFER => true,
        CURLOPT_TIMEOUT => 5,
    ]);
    return json_decode((string) curl_exec($curl))->redirect_url ?? finish(502, 'Midtrans gave no checkout. ' . curl_error($curl));
}

function takeNotification(string $serverKey): never
{
    $body = json_decode(file_get_contents('php://input'), true);
    $text = fn (string $name) => is_array($body) && is_string($body[$name] ?? null) ? $body[$name] : '';
    $expected = hash('sha512', $text('order_id') . $text('status_code') . $text('gross_amount') . $serverKey);
    if (!hash_equals($expected, $text('signature_key'))) {
        finish(403);
    }
    // The signature covers status_code, and not transaction_status.
    $isPaid = $text('status_code') === '200'
        && in_array($text('transaction_status'), ['settlement', 'capture'], true)
        && in_array($text('fraud_status'), ['accept', ''], true);
    if ($isPaid) {
        query('BEGIN IMMEDIATE');
        $sql = "UPDATE orders SET status = 'paid' WHERE id = ? AND amount = ? AND status = 'unpaid'";
        if (query($sql, $text('order_id'), $text('gross_amount'))->rowCount() > 0) {
            query('INSERT INTO parcels (order_id) VALUES (?)', $text('order_id'));
        }
        query('COMMIT');
    }
    // A partial_refund leaves the order as it is.
    if ($text('status_code') === '200' && in_array($text('transaction_status'), ['refund', 'chargeback'], true)) {
        query("UPDATE orders SET status = 'reversed' WHERE id = ?", $text('order_id'));
    }
    finish(200);
}

function logIn(): never
{
    [$email, $password] = [(string) $_POST['email'], (string) $_POST['password']];
    if ($_POST['do'] === 'join') {
        // A real shop keeps the default cost. This one signs up hundreds of buyers in a test.
        query('INSERT OR IGNORE INTO buyers VALUES (?, ?)', $email, password_hash($password, PASSWORD_BCRYPT, ['cost' => 4]));
    }
    if (!password_verify($password, (string) query('SELECT password FROM buyers WHERE email = ?', $email)->fetchColumn())) {
        finish(403, 'Wrong email or password.');
    }
    session_regenerate_id(true);
    $_SESSION['buyer'] = $email;
    finish(303, location: '/');
}

$route = $_SERVER['REQUEST_METHOD'] . ' ' . parse_url($_SERVER['REQUEST_URI'], PHP_URL_PATH);
if ($route === 'POST /notification') {
    takeNotification($serverKey);
}

session_start(['save_path' => dirname(getenv('DATABASE'))]);
$_SESSION['csrf'] ??= bin2hex(random_bytes(16));
if (str_starts_with($route, 'POST') && !hash_equals($_SESSION['csrf'], (string) ($_POST['csrf'] ?? ''))) {
    finish(403, 'This form has expired.');
}
if ($route === 'GET /login') {
    finish(200, '<!doctype html><title>Log in</title>' . form('/login', '
        <label>Email <input type=email name=email></label> <label>Password <input type=password name=password></label>
        <button name=do value=login>Log in</button> <button name=do value=join>Create an account</button>'));
}
if ($route === 'POST /login') {
    logIn();
}

$buyer = $_SESSION['buyer'] ?? finish(303, location: '/login');
if ($route === 'GET /') {
    finish(200, '<!doctype html><title>Coffee</title>'
        . form('/orders', '<label>Bags <input type=number name=quantity value=1 min=1></label> <button>Buy</button>')
        . form('/logout', '<button>Log out</button>'));
}
if ($route === 'POST /logout') {
    session_destroy();
    finish(303, location: '/login');
}
if ($route === 'POST /orders') {
    [$id, $amount] = ['order-' . bin2hex(random_bytes(8)), PRICE * max(1, (int) $_POST['quantity'])];
    query('INSERT INTO orders (id, buyer, amount) VALUES (?, ?, ?)', $id, $buyer, $amount);
    finish(303, location: snapUrl($serverKey, $id, $amount));
}
if (preg_match('~^GET /orders/([\w-]+)$~', $route, $found)) {
    // One reading, so that the status and the parcels agree.
    query('BEGIN');
    $order = query('SELECT amount, status FROM orders WHERE id = ? AND buyer = ?', $found[1], $buyer)->fetch(PDO::FETCH_ASSOC);
    $parcels = query('SELECT id FROM parcels WHERE order_id = ?', $found[1])->fetchAll(PDO::FETCH_COLUMN);
    header('Content-Type: application/json');
    $order && finish(200, json_encode($order + ['parcels' => $parcels]));
}
finish(404, 'There is no such page.');

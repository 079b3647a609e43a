<?php
// A batik shop with resellers. It has no worker: Midtrans' notification does everything in one transaction.
require __DIR__ . '/lib.php';

// Midtrans retries a 503 four times, and a 500 only once. What is uncommitted ends with the connection.
set_exception_handler(function (Throwable $error) {
    error_log($error->getMessage());
    answer(503, 'Try again');
});
if (!getenv('MIDTRANS_SERVER_KEY')) {
    answer(503, 'MIDTRANS_SERVER_KEY is not set');
}

function showForm(): never
{
    [$id, $csrf] = [bin2hex(random_bytes(16)), bin2hex(random_bytes(16))];
    $reseller = query('SELECT kode FROM reseller WHERE kode = ?', $_GET['ref'] ?? '')->fetchColumn() ?: null;
    query('INSERT INTO sesi (id, csrf, reseller) VALUES (?, ?, ?)', $id, $csrf, $reseller);
    setcookie('sesi', $id, ['path' => '/', 'httponly' => true]);
    answer(200, <<<HTML
        <!doctype html><title>Batik Laras</title>
        <form method="post" action="/beli">
          <input type="hidden" name="csrf" value="$csrf">
          <select name="sku"><option>PARANG<option>KAWUNG</select> <input name="jumlah" value="1">
          <input name="email"> <input name="no_hp"> <input name="kota"> <button>Bayar</button>
        </form>
        HTML);
}

function placeOrder(): never
{
    $visit = query('SELECT * FROM sesi WHERE id = ? AND csrf = ?', $_COOKIE['sesi'] ?? '', $_POST['csrf'] ?? '')->fetch();
    $product = query('SELECT * FROM produk WHERE sku = ?', $_POST['sku'] ?? '')->fetch();
    $quantity = (int) ($_POST['jumlah'] ?? 0);
    if (!$visit || !$product || $quantity < 1 || empty($_POST['email']) || empty($_POST['no_hp'])) {
        answer(422, 'Please fill in the form again');
    }
    $join = 'INSERT INTO member (email, no_hp) VALUES (?, ?) ON DUPLICATE KEY UPDATE id = LAST_INSERT_ID(id)';
    query($join, $_POST['email'], $_POST['no_hp']);
    [$number, $total] = ['BL-' . date('ymd') . '-' . bin2hex(random_bytes(4)), $product['harga'] * $quantity];
    $address = json_encode(['kota' => $_POST['kota'] ?? '', 'no_hp' => $_POST['no_hp']]);
    query(
        'INSERT INTO pesanan (nomor, member_id, reseller, sku, jumlah, total, alamat) VALUES (?, ?, ?, ?, ?, ?, ?)',
        $number, db()->lastInsertId(), $visit['reseller'], $product['sku'], $quantity, $total, $address,
    );
    $details = ['transaction_details' => ['order_id' => $number, 'gross_amount' => $total]];
    [$code, $snap] = midtrans('app', '/snap/v1/transactions', $details);
    header('Location: ' . ($snap['redirect_url'] ?? answer(502, "Midtrans answered $code")));
    answer(303, '');
}

match ($_SERVER['REQUEST_METHOD'] . ' ' . parse_url($_SERVER['REQUEST_URI'], PHP_URL_PATH)) {
    'GET /beli' => showForm(),
    'POST /beli' => placeOrder(),
    'POST /midtrans/notifikasi' => require __DIR__ . '/notifikasi.php',
    default => answer(404, 'Not found'),
};

<?php

function note(array $order, string $text): void
{
    query('INSERT INTO riwayat (pesanan_id, catatan) VALUES (?, ?)', $order['id'], $text);
}

function addPoints(array $order, float $amount): void
{
    query('UPDATE member SET poin = poin + ? WHERE id = ?', intdiv((int) $amount, 10000), $order['member_id']);
}

function addCommission(array $order): void
{
    query('UPDATE reseller SET komisi = komisi + ? * 0.075 WHERE kode = ?', $order['total'], $order['reseller']);
}

function giveCoupon(array $order): void
{
    $code = strtoupper(bin2hex(random_bytes(5)));
    query('INSERT IGNORE INTO kupon VALUES (?, ?, ?, 25000)', $code, $order['id'], $order['member_id']);
}

function fulfil(array $order): void
{
    ['id' => $id, 'nomor' => $number, 'total' => $total] = $order;
    query("UPDATE pesanan SET status = 'lunas', lunas_pada = NOW() WHERE id = ?", $id);
    query("INSERT INTO pengiriman VALUES (UNHEX(REPLACE(UUID(), '-', '')), ?, ?)", $id, $order['alamat']);
    if (bug('ddl-commits-early')) {
        query('CREATE TABLE IF NOT EXISTS jurnal_arsip LIKE jurnal');
    }
    $entries = "INSERT INTO jurnal VALUES (CURDATE(), ?, 'kas', ?, 0), (CURDATE(), ?, 'penjualan', 0, ?)";
    query($entries, $number, $total, $number, $total);
    query('UPDATE produk SET stok = stok - ? WHERE sku = ?', $order['jumlah'], $order['sku']);
    addPoints($order, $total);
    addCommission($order);
    giveCoupon($order);
}

/** Brings the order in line with what Midtrans says, and tells whether the buyer is owed a receipt. */
function apply(array $order, array $payment): bool
{
    $status = $payment['transaction_status'];
    $upsert = 'INSERT INTO transaksi_midtrans VALUES (?, ?, ?) ON DUPLICATE KEY UPDATE status = VALUES(status)';
    $isNews = query($upsert, $payment['transaction_id'], $order['id'], $status)->rowCount() > 0;
    if ($isNews) {
        note($order, "Midtrans: $status, {$payment['gross_amount']}");
    }
    if (!in_array($status, ['capture', 'settlement']) || ($payment['fraud_status'] ?? 'accept') !== 'accept') {
        if (in_array($status, ['deny', 'expire', 'cancel'])) {
            query("UPDATE pesanan SET status = 'gagal' WHERE id = ? AND status = 'menunggu'", $order['id']);
        } elseif (bug('pending-gives-coupon')) {
            giveCoupon($order);
        }
        return false;
    }
    if ((float) $payment['gross_amount'] !== (float) $order['total'] || ($payment['currency'] ?? 'IDR') !== 'IDR') {
        if (bug('short-payment-earns-points') && $isNews) {
            addPoints($order, $payment['gross_amount']);
        }
        return false;
    }
    if ($order['status'] === 'lunas') {
        if (bug('commission-per-status') && $isNews) {
            addCommission($order);
        }
        return bug('receipt-per-notification');
    }
    if (bug('failed-is-final') && $order['status'] === 'gagal') {
        return false;
    }
    fulfil($order);
    return true;
}

$raw = file_get_contents('php://input');
query('INSERT INTO log_notifikasi (isi) VALUES (?)', substr($raw, 0, 8000));
$body = json_decode($raw, true);
foreach (['order_id', 'status_code', 'gross_amount', 'signature_key', 'transaction_id'] as $field) {
    if (!is_string($body[$field] ?? null) || $body[$field] === '') {
        answer(400, "No $field");
    }
}
$signed = $body['order_id'] . $body['status_code'] . $body['gross_amount'] . getenv('MIDTRANS_SERVER_KEY');
if (!hash_equals(hash('sha512', $signed), $body['signature_key'])) {
    answer(403, 'Wrong signature');
}
$find = 'SELECT * FROM pesanan WHERE nomor = ?';
$order = query($find, $body['order_id'])->fetch() ?: answer(200, 'Not ours');

// The signature doesn't cover the status, so that is taken from Midtrans itself.
[$code, $payment] = midtrans('api', '/v2/' . rawurlencode($body['transaction_id']) . '/status');
if (!isset($payment['transaction_status'])) {
    answer(($payment['status_code'] ?? '') === '404' ? 404 : 503, "Midtrans answered $code");
}
if ($payment['order_id'] !== $order['nomor']) {
    answer(400, 'That is the payment of another order');
}

db()->beginTransaction();
if (!bug('no-row-lock')) {
    $order = query("$find FOR UPDATE", $order['nomor'])->fetch();
}
$owesReceipt = apply($order, $payment);
if (db()->inTransaction()) {
    db()->commit();
}

// The receipt is a courtesy: if it fails, the order stands and the staff find a note.
if ($owesReceipt) {
    $phone = query('SELECT no_hp FROM member WHERE id = ?', $order['member_id'])->fetchColumn();
    if (!whatsapp($phone, "Pesanan {$order['nomor']} sudah lunas. Terima kasih!")) {
        note($order, 'WhatsApp gagal');
        if (bug('failed-receipt-reopens')) {
            query("UPDATE pesanan SET status = 'menunggu' WHERE id = ?", $order['id']);
            answer(503, 'Try again');
        }
    }
}
answer(200, 'OK');

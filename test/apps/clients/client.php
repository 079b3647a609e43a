<?php
[$way, $url, $file] = PHP_SAPI === 'cli' ? array_slice($argv, 1) : $_GET['words'];
$headers = ['Authorization: Bearer sk_test_client'];
if ($way === 'curl') {
    $curl = curl_init();
    curl_setopt_array($curl, [CURLOPT_CAINFO => $file, CURLOPT_URL => $url, CURLOPT_HTTPHEADER => $headers]);
    curl_exec($curl);
} elseif ($way === 'one-by-one') {
    $curl = curl_init($url);
    $options = [CURLOPT_CAINFO => $file, CURLOPT_HTTPHEADER => $headers, CURLOPT_RETURNTRANSFER => true];
    foreach ($options + (getenv('DIRECT') ? [CURLOPT_PROXY => ''] : []) as $option => $value) {
        curl_setopt($curl, $option, $value);
    }
    $answer = curl_exec($curl);
    echo $answer === false ? 'error ' . curl_errno($curl) : ($answer === curl_exec($curl) ? $answer : 'another answer');
} elseif ($way === 'stream') {
    echo file_get_contents($url, false, stream_context_create(['http' => ['header' => $headers, 'ignore_errors' => true]]));
} else {
    ['host' => $host, 'port' => $port] = parse_url($url);
    // Twice, since each call has to give a connection of its own.
    foreach ([1, 2] as $_) {
        $socket = $way === 'socket' ? stream_socket_client("tcp://$host:$port") : fsockopen($host, $port);
        fwrite($socket, "GET / HTTP/1.0\r\n\r\n");
        $answer = stream_get_contents($socket);
    }
    echo $answer;
}

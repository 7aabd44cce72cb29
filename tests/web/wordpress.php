<?php
// Stands in for as much of WordPress and WooCommerce as the plugin calls.
// It reads a request as JSON, runs the plugin's hooks, and prints the page, the settings' form and the order's meta data.

define('ABSPATH', '/');
set_error_handler(fn($level, $message) => throw new ErrorException($message));
$request = json_decode(stream_get_contents(STDIN), true);
$_COOKIE = $request['cookies'];
$hooks = [];

class Product {
    function __construct(private $id) {}
    function get_id() { return $this->id; }
    function get_sku() { return "SKU-\"$this->id"; }
}

class Cart {
    function is_empty() { return !$this->get_cart(); }
    function get_cart() { return array_map(fn($id) => ['data' => new Product($id)], $GLOBALS['request']['cart']); }
}

class Order {
    public $meta = ['__whyso_user' => 'anon:of-an-earlier-try'];
    function update_meta_data($key, $value) { $this->meta[$key] = $value; }
    function delete_meta_data($key) { unset($this->meta[$key]); }
}

function add_action($name, $callback) { $GLOBALS['hooks'][$name] = $callback; }
function add_filter($name, $callback, $priority) { add_action($name, $callback); }
function register_setting($page, $name, $options) {}
function add_settings_field($name, $label, $print_input, $page, $section, $options) { $print_input(); }
function get_option($name, $default = false) { return $GLOBALS['request']['options'][$name] ?? $default; }
function esc_attr($text) { return htmlspecialchars($text); }
function esc_url($address) { return htmlspecialchars($address); }
function home_url($path) { return $GLOBALS['request']['home'] . $path; }
function wp_json_encode($value) { return json_encode($value); }
function get_the_ID() { return get_queried_object_id(); }
function get_queried_object_id() { return $GLOBALS['request']['product'] ?? 1; }
function is_cart() { return (bool) $GLOBALS['request']['cart']; }
function wc_get_product($id) { return new Product($id); }
function WC() { return (object) ['cart' => new Cart()]; }

require $argv[1];

ob_start();
echo $hooks['the_content']('<p>Content</p>');
if (isset($request['product'])) {
    $hooks['woocommerce_after_single_product']();
}
$hooks['wp_footer']();
$page = ob_get_clean();

ob_start();
$hooks['admin_init']();
$settings = ob_get_clean();

$meta = [];
foreach (['woocommerce_checkout_create_order', 'woocommerce_store_api_checkout_update_order_from_request'] as $checkout) {
    $hooks[$checkout]($order = new Order());
    $meta[] = $order->meta['__whyso_user'] ?? null;
}
echo json_encode(['page' => $page, 'settings' => $settings, 'visitors' => $meta]);

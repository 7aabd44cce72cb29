<?php
/**
 * Plugin Name: Whyso
 * Description: Shows Whyso's recommendations on product and cart pages, and names the visitor on each order.
 * Version: 1.0
 * Requires PHP: 7.4
 * Requires Plugins: woocommerce
 */

defined('ABSPATH') || exit;

const WHYSO_COOKIE = 'whyso_visitor';
const WHYSO_META_KEY = '__whyso_user';

add_action('admin_init', 'whyso_add_settings');
add_action('woocommerce_after_single_product', 'whyso_show_on_product');
add_filter('the_content', 'whyso_add_to_cart_page', 20);
add_action('wp_footer', 'whyso_print_scripts');
add_action('woocommerce_checkout_create_order', 'whyso_name_visitor');
add_action('woocommerce_store_api_checkout_update_order_from_request', 'whyso_name_visitor');

/** Adds three fields to Settings > General. */
function whyso_add_settings() {
    $fields = [
        'whyso_url' => ['Whyso\'s address', 'url', 'esc_url_raw'],
        'whyso_market' => ['Whyso\'s market, if not the home market', 'text', 'sanitize_text_field'],
        'whyso_needs_no_consent' => ['Whyso needs no consent here', 'checkbox', 'absint'],
    ];
    foreach ($fields as $name => [$label, $type, $sanitize]) {
        register_setting('general', $name, ['sanitize_callback' => $sanitize]);
        $print_input = function () use ($name, $type) {
            $value = get_option($name, '');
            $state = $type === 'checkbox' ? 'value="1"' . ($value ? ' checked' : '') : 'value="' . esc_attr($value) . '"';
            echo "<input id=\"$name\" name=\"$name\" type=\"$type\" $state>";
        };
        add_settings_field($name, $label, $print_input, 'general', 'default', ['label_for' => $name]);
    }
}

/** An item's id is its number in the home store. Another store has other numbers, and goes by SKUs. */
function whyso_item_id($product) {
    return (string) (get_option('whyso_market') && $product->get_sku() ? $product->get_sku() : $product->get_id());
}

/** One of the widget's elements, or nothing until Whyso's address is set. */
function whyso_element($tag, $attributes) {
    if (!get_option('whyso_url')) {
        return '';
    }
    $attributes['currency'] = get_option('woocommerce_currency');
    if (get_option('whyso_market')) {
        $attributes['market'] = get_option('whyso_market');
    } else {
        // WordPress sends this on to the product's page. Translation plugins put the locale into home_url.
        $home = home_url('/');
        $attributes['item-url'] = $home . (strpos($home, '?') === false ? '?' : '&') . 'post_type=product&p={id}';
    }
    $html = '';
    foreach ($attributes as $name => $value) {
        $html .= " $name=\"" . esc_attr($value) . '"';
    }
    return "<$tag$html></$tag>";
}

function whyso_show_on_product() {
    $item_id = whyso_item_id(wc_get_product(get_queried_object_id()));
    echo whyso_element('whyso-reviews', ['item' => $item_id]);
    echo whyso_element('whyso-recommendations', ['placement' => 'product', 'viewing' => $item_id, 'layout' => 'row']);
}

/** Goes by the page's content, which holds both the classic cart and the cart block. */
function whyso_add_to_cart_page($content) {
    if (!is_cart() || get_the_ID() !== get_queried_object_id() || !WC()->cart || WC()->cart->is_empty()) {
        return $content;
    }
    $item_ids = array_map(fn($line) => whyso_item_id($line['data']), WC()->cart->get_cart());
    $like = wp_json_encode(array_slice(array_values(array_unique($item_ids)), 0, 100));
    return $content . whyso_element('whyso-recommendations', ['placement' => 'cart', 'like' => $like, 'layout' => 'row']);
}

/** Runs on every page, since consent may be withdrawn on any. It prints nothing of the visitor, so pages can be cached. */
function whyso_print_scripts() {
    if (!get_option('whyso_url')) {
        return;
    }
    ?>
    <script async type="module" src="<?php echo esc_url(rtrim(get_option('whyso_url'), '/') . '/widget.js'); ?>"></script>
    <div hidden><whyso-recommendations id="whyso-consent" items="[]"></whyso-recommendations></div>
    <script type="module">
      const holder = document.querySelector("#whyso-consent");
      const needsConsent = <?php echo get_option('whyso_needs_no_consent') ? 'false' : 'true'; ?>;
      let isAllowed = false;

      // The checkout copies this cookie to the order, which credits this visitor's clicks.
      function keepInCookie(visitorId) {
        const removal = visitorId ? "" : "; max-age=0";
        document.cookie = `<?php echo WHYSO_COOKIE; ?>=${encodeURIComponent(visitorId)}; path=/; samesite=lax${removal}`;
      }

      function followConsent() {
        // Until a banner has named its kind of consent, the WP Consent API says yes to everything.
        const kind = window.wp_consent_type || (!window.waitfor_consent_hook && window.wp_fallback_consent_type);
        if (needsConsent && !(kind && window.wp_has_consent)) return;
        isAllowed = !needsConsent || (wp_has_consent("statistics") && wp_has_consent("preferences"));
        holder.setAttribute("consent", isAllowed);
        if (!isAllowed) keepInCookie("");
      }

      addEventListener("whyso-load", ({ detail }) => isAllowed && detail.user_id && keepInCookie(detail.user_id));
      for (const name of ["DOMContentLoaded", "wp_consent_type_defined", "wp_listen_for_consent_change"]) {
        document.addEventListener(name, followConsent);
      }
      followConsent();
    </script>
    <?php
}

/** A shopper can set any cookie, so only an anonymous id is passed on. Without one, a retried order loses its own. */
function whyso_name_visitor($order) {
    $visitor_id = $_COOKIE[WHYSO_COOKIE] ?? '';
    if (is_string($visitor_id) && preg_match('/^anon:[\w-]{1,128}$/D', $visitor_id)) {
        $order->update_meta_data(WHYSO_META_KEY, $visitor_id);
    } else {
        $order->delete_meta_data(WHYSO_META_KEY);
    }
}
